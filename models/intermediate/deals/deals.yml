models:
  - name: int_deal_source
    description: One row, with the column that the outcomes come from, or why there are none.

  - name: int_deal_outcomes
    description: One row for each listing, with its outcome, or null where that is unknown.

  - name: int_deal_features
    description: One row for each listing, with what a deal is predicted from.

  - name: int_deal_folds
    description: One row for each listing with a known outcome, with its fold.

  - name: int_deal_examples
    description: Those listings' features, targets and folds.

unit_tests:
  - name: a_listing_too_young_to_have_sold_is_unknown
    model: int_deal_outcomes
    given:
      - input: ref('stallwise', 'build_settings')
        rows: [{deal_horizon_days: 10}]
      - input: ref('stallwise', 'int_deal_source')
        rows: [{source: sold_at}]
      - input: ref('stallwise', 'stg_listings')
        format: csv
        rows: |
          listing_id
          sold_on_the_last_day
          sold_late
          sold_before_it_was_listed
          unsold
          young
          young_and_sold
          undated
      - input: ref('stallwise', 'int_listing_states')
        rows:
          - {listing_id: sold_on_the_last_day, age_days: 30, days_to_sale: 10}
          - {listing_id: sold_late, age_days: 30, days_to_sale: 11}
          - {listing_id: sold_before_it_was_listed, age_days: 30, days_to_sale: -1}
          - {listing_id: unsold, age_days: 10}
          - {listing_id: young, age_days: 9}
          - {listing_id: young_and_sold, age_days: 1, days_to_sale: 1}
          - {listing_id: undated}
    expect:
      rows:
        - {listing_id: sold_on_the_last_day, outcome: 1}
        - {listing_id: sold_late, outcome: 0}
        - {listing_id: sold_before_it_was_listed, outcome: null}
        - {listing_id: unsold, outcome: 0}
        - {listing_id: young, outcome: null}
        - {listing_id: young_and_sold, outcome: null}
        - {listing_id: undated, outcome: null}
