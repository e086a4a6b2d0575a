models:
  - name: int_rating_tallies
    description: >-
      One row for each rated listing and shop, with its votes for each step of the scale. A shop has its listings'
      votes too.

unit_tests:
  - name: a_shop_has_its_own_votes_and_those_of_its_listings
    model: int_rating_tallies
    given:
      - input: ref('stg_ratings')
        rows:
          - {listing_id: x, shop_id: s, rating: 5, step_number: 4, vote_count: 3}
          - {shop_id: s, rating: 1, step_number: 0, vote_count: 1}
          - {listing_id: unrated, rating: 2, step_number: 1, vote_count: 0}
    expect:
      rows:
        - {level: listing, rated_id: x, rating_count: 3, mean_rating: 5}
        - {level: shop, rated_id: s, rating_count: 4, mean_rating: 4}
