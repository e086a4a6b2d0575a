models:
  - name: deal_probabilities
    description: One row for each listing, with its chance of a deal.
    data_tests:
      - unique_key:
          name: deal_probabilities_key
          arguments: {columns: [listing_id]}
      - holds:
          name: deal_probabilities_ranges
          arguments:
            conditions:
              - deal_probability between 0 and 1
      - same_total:
          name: deal_probabilities_covers_every_listing
          arguments:
            total: count(*)
            source: ref('stg_listings')
            source_total: count(*)
            fit: ref('fit_deals')
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
        data_tests:
          - relationships:
              arguments: {to: ref('stg_listings'), field: listing_id}
      - name: deal_probability
        data_type: double
        description: From 0 to 1. Where the outcome is known, it comes from a model fitted without this listing.
      - name: known_outcome
        data_type: double
        description: The outcome that was learned from, or null where it is unknown.
