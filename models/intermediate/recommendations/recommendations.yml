models:
  - name: int_user_listings
    description: One row for each user and listing that they bought or rated, how often, and whether they like it.

  - name: int_users
    description: One row for each user in ratings, purchases or events, numbered from 0.

  - name: int_recommendable_listings
    description: One row for each listing in any input, numbered from 0, with whether it may be recommended.

  - name: int_interactions
    description: One row for each user, listing, day and action, by number, with how much it speaks for the listing.

  - name: int_event_weights
    description: One row for each type of event, with how often it leads to a like.

  - name: int_order_listings
    description: One row for each order, with the numbers of its listings.

unit_tests:
  - name: a_low_rating_is_no_endorsement
    model: int_user_listings
    given:
      - input: ref('stallwise', 'rating_scale')
        rows: [{rating_min: 1, rating_max: 5}]
      - input: ref('stallwise', 'int_order_ledger')
        rows:
          - {user_id: u, listing_id: bought, kind: sale}
          - {user_id: u, listing_id: bought, kind: sale}
          - {user_id: u, listing_id: regretted, kind: sale}
          - {user_id: u, shop_id: s, kind: sale}
      - input: ref('stallwise', 'stg_ratings')
        rows:
          - {user_id: u, listing_id: regretted, rating: 2, vote_count: 1}
          - {user_id: u, listing_id: middling, rating: 3, vote_count: 1}
          - {listing_id: anonymous, rating: 5, vote_count: 1}
    expect:
      rows:
        - {listing_id: bought, is_liked: true}
        - {listing_id: regretted, is_liked: false}
        - {listing_id: middling, is_liked: true}
