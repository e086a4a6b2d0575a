models:
  - name: recommendations
    description: >-
      One row for each user and rank: ten active listings that the user does not have, or all there are.
    data_tests:
      - unique_key:
          name: recommendations_key
          arguments: {columns: [user_id, listing_id]}
      - ranked:
          name: recommendations_ranks
          arguments:
            score: score
            within: user_id
      - holds:
          name: recommendations_ranges
          arguments:
            conditions:
              - rank <= 10
              - isfinite(score)
              - source in ('autoencoder', 'popularity')
    columns:
      - name: user_id
        data_type: varchar
        description: The user.
        data_tests:
          - relationships:
              arguments: {to: ref('int_users'), field: user_id}
      - name: rank
        data_type: integer
        description: From 1, best first.
      - name: listing_id
        data_type: varchar
        description: The recommended listing.
        data_tests:
          - relationships:
              arguments: {to: ref('int_recommendable_listings'), field: listing_id}
      - name: score
        data_type: double
        description: Orders one user's list. Above 0 from the autoencoder, and from -1 to 0 for best sellers.
      - name: source
        data_type: varchar
        description: >-
          `autoencoder`, or `popularity` where a best seller fills the place.
