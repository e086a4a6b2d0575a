models:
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
      - input: ref('stallwise', 'stg_listings')
        rows:
          - {listing_id: sold_on_the_last_day, listed_at: "2024-01-01", sold_at: "2024-01-11"}
          - {listing_id: sold_late, listed_at: "2024-01-01", sold_at: "2024-01-12"}
          - {listing_id: unsold, listed_at: "2024-01-21"}
          - {listing_id: young, listed_at: "2024-01-22"}
          - {listing_id: young_and_sold, listed_at: "2024-01-30", sold_at: "2024-01-31"}
          - {listing_id: undated}
    expect:
      rows:
        - {listing_id: sold_on_the_last_day, outcome: 1}
        - {listing_id: sold_late, outcome: 0}
        - {listing_id: unsold, outcome: 0}
        - {listing_id: young, outcome: null}
        - {listing_id: young_and_sold, outcome: null}
        - {listing_id: undated, outcome: null}
