models:
  - name: rating_scale
    description: One row, with the lowest and highest rating and the step between ratings.

  - name: checked_listings
    description: Every row of raw_listings, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_descriptions
    description: Every row of raw_descriptions, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_ratings
    description: Every row of raw_ratings, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_purchases
    description: Every row of raw_purchases, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_events
    description: Every row of raw_events, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_comments
    description: Every row of raw_comments, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_shops
    description: Every row of raw_shops, typed and trimmed, with its verdict (loaded, rejected or superseded).

unit_tests:
  - name: listings_are_typed_and_the_latest_duplicate_is_loaded
    model: checked_listings
    given:
      - input: ref('stallwise', 'build_settings')
        rows: [{time_zone: UTC}]
      - input: ref('stallwise', 'raw_listings')
        rows:
          - {line: 2, file: a, listing_id: " 007 ", price: "12.5", seller_pays_shipping: "Yes", listed_at: "2024-03-01"}
          - {line: 3, file: a, listing_id: "007", price: "9", seller_pays_shipping: "f", listed_at: "2024-02-01"}
          - {line: 4, file: a, listing_id: "8", price: "inf", deal_outcome: "1.5", listed_at: "01/02/03"}
          - {line: 5, file: a, listing_id: "N/A", price: "3"}
          - {line: 6, file: a, parse_error: ragged}
    expect:
      format: csv
      rows: |
        line,listing_id,price,seller_pays_shipping,listed_at,deal_outcome,verdict
        2,007,12.5,true,2024-03-01,,loaded
        3,007,9,false,2024-02-01,,superseded
        4,8,,,,,loaded
        5,,3,,,,rejected
        6,,,,,,rejected

  - name: half_stars_in_the_data_set_the_step
    model: rating_scale
    given:
      - input: ref('stallwise', 'build_settings')
        rows: [{rating_min: 1, rating_max: 5}]
      - input: ref('stallwise', 'raw_ratings')
        rows: [{rating: "4"}, {rating: "3.5"}]
    expect:
      rows: [{rating_step: 0.5}]

  - name: a_user_votes_once_and_anonymous_votes_all_count
    model: checked_ratings
    given:
      - input: ref('stallwise', 'build_settings')
        rows: [{time_zone: UTC}]
      - input: ref('stallwise', 'rating_scale')
        rows: [{rating_min: 1, rating_max: 5, rating_step: 1}]
      - input: ref('stallwise', 'raw_ratings')
        rows:
          - {line: 2, file: a, listing_id: x, user_id: u, rating: "5", rated_at: "2024-02-01"}
          - {line: 3, file: a, listing_id: x, user_id: u, rating: "1", rated_at: "2024-01-01"}
          - {line: 4, file: a, shop_id: x, user_id: u, rating: "2"}
          - {line: 5, file: a, listing_id: x, rating: "4"}
          - {line: 6, file: a, listing_id: x, rating: "4"}
          - {line: 7, file: a, listing_id: x, rating: "6"}
          - {line: 8, file: a, listing_id: x, rating: "4.37"}
          - {line: 9, file: a, listing_id: x, rating: "4", count: "2.5"}
          - {line: 10, file: a, rating: "4"}
    expect:
      rows:
        - {line: 2, verdict: loaded, rejection_reason: null}
        - {line: 3, verdict: superseded, rejection_reason: null}
        - {line: 4, verdict: loaded, rejection_reason: null}
        - {line: 5, verdict: loaded, rejection_reason: null}
        - {line: 6, verdict: loaded, rejection_reason: null}
        - {line: 7, verdict: rejected, rejection_reason: rating is outside the scale of rating_min to rating_max}
        - {line: 8, verdict: rejected, rejection_reason: rating is not on a rating_step (an average is not a vote)}
        - {line: 9, verdict: rejected, rejection_reason: count is not a whole number of votes}
        - {line: 10, verdict: rejected, rejection_reason: listing_id and shop_id are both empty}

  - name: repeated_purchases_count_and_cancelled_ones_do_not
    model: checked_purchases
    given:
      - input: ref('stallwise', 'build_settings')
        rows: [{time_zone: UTC}]
      - input: ref('stallwise', 'stg_cancelled_statuses')
        rows: [{status_prefix: cancel}]
      - input: ref('stallwise', 'raw_purchases')
        rows:
          - {line: 2, user_id: u, listing_id: x, status: paid}
          - {line: 3, user_id: u, listing_id: x, status: paid}
          - {line: 4, user_id: u, listing_id: x, status: Cancelled by buyer}
          - {line: 5, user_id: u, listing_id: x, quantity: "-1"}
          - {line: 6, listing_id: x}
          - {line: 7, user_id: u}
    expect:
      rows:
        - {line: 2, verdict: loaded}
        - {line: 3, verdict: loaded}
        - {line: 4, verdict: superseded}
        - {line: 5, verdict: superseded}
        - {line: 6, verdict: loaded}
        - {line: 7, verdict: rejected}
