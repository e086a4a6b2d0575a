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
              - (source = 'popularity') = (because_listing_id is null)
    columns:
      - name: user_id
        data_type: varchar
        description: The user.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'int_users')", field: user_id}
      - name: rank
        data_type: integer
        description: From 1, best first.
      - name: listing_id
        data_type: varchar
        description: The recommended listing.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'int_recommendable_listings')", field: listing_id}
      - name: score
        data_type: double
        description: Orders one user's list. Above 0 for a model's pick, 0 for a new listing, and below for best sellers.
      - name: source
        data_type: varchar
        description: >-
          The method (`linear`, `autoencoder` or `blend`), `similar_listing` for a new listing, or `popularity`.
      - name: because_listing_id
        data_type: varchar
        description: The listing that the user likes which speaks most for this one. Null for a best seller.

  - name: related_listings
    description: Up to ten rows for each listing, with what people who liked it also liked.
    data_tests:
      - ranked:
          name: related_listings_ranks
          arguments:
            score: score
            within: listing_id
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: rank
        data_type: integer
        description: From 1, strongest first.
      - name: related_listing_id
        data_type: varchar
        description: An active listing of another product.
      - name: score
        data_type: double
        description: How much having the one speaks for the other.

  - name: popular_listings
    description: The ten most liked active listings, which is the list for an anonymous visitor.
    columns:
      - name: rank
        data_type: integer
        description: From 1.
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: score
        data_type: double
        description: From -1 to 0, as in `recommendations`.

  - name: sample_histories
    description: The latest twelve listings of fifty users, against which to check their recommendations by eye.
    columns:
      - name: user_id
        data_type: varchar
        description: The user.
      - name: listing_id
        data_type: varchar
        description: A listing that they bought or rated.
      - name: is_liked
        data_type: boolean
        description: False if they rated it in the lower half of the scale.
      - name: first_at
        data_type: timestamp
        description: When they first did.
