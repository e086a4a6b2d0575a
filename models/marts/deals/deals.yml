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
              - (best_price is null) = (best_price_reason is not null)
      - same_total:
          name: deal_probabilities_covers_every_listing
          arguments:
            total: count(*)
            source: ref('stallwise', 'stg_listings')
            source_total: count(*)
            fit: ref('stallwise', 'fit_deals')
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'stg_listings')", field: listing_id}
      - name: deal_probability
        data_type: double
        description: From 0 to 1. Where the outcome is known, it comes from a model fitted without this listing.
      - name: known_outcome
        data_type: double
        description: The outcome that was learned from, or null where it is unknown.
      - name: is_active
        data_type: boolean
        description: Whether it is on sale.
      - name: best_price
        data_type: double
        description: The price with the most expected revenue today, among those that the data covers, or null.
      - name: best_price_probability
        data_type: double
        description: The chance of a deal at that price.
      - name: best_price_reason
        data_type: varchar
        description: Why there is no best price, or null.

  - name: deal_calibration
    description: One row for each tenth of the listings with a known outcome, by their deal probability.
    columns:
      - name: tenth
        data_type: integer
        description: From 1, the least likely, to 10.
      - name: listing_count
        data_type: bigint
        description: Its listings.
      - name: mean_probability
        data_type: double
        description: Their mean deal probability.
      - name: deal_rate
        data_type: double
        description: Their mean outcome, which should be close to it.

  - name: deal_drivers
    description: One row for each column that the deal model reads, and for each word that matters most.
    columns:
      - name: driver
        data_type: varchar
        description: A column, `title`, `description`, `log_market_price` or `price_against_market`.
      - name: word
        data_type: varchar
        description: A word in that text, or null for the column as a whole.
      - name: effect
        data_type: double
        description: >-
          For a column, how far it moves the probability on average, either way. For a word, its usual signed pull.
      - name: rank
        data_type: integer
        description: From 1, by the size of the effect, for columns and for words apart.

  - name: listing_deal_drivers
    description: Up to three rows for each listing, with what moved its deal probability most.
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: rank
        data_type: integer
        description: From 1, by the size of the effect.
      - name: driver
        data_type: varchar
        description: As in `deal_drivers`.
      - name: value
        data_type: varchar
        description: The listing's value there, the word of a text, or the ratio of the two prices. Null where it has none.
      - name: effect
        data_type: double
        description: The change in probability against the average listing, or against asking the market price.

  - name: deal_rates
    description: One row for each weekday of listing, band of description length, and having a description or not.
    columns:
      - name: dimension
        data_type: varchar
        description: weekday, description_length or has_description.
      - name: position
        data_type: integer
        description: The order within the dimension.
      - name: value
        data_type: varchar
        description: The weekday, the band in characters, or yes or no.
      - name: listing_count
        data_type: bigint
        description: The listings there.
      - name: known_count
        data_type: bigint
        description: Those with a known outcome.
      - name: deal_rate
        data_type: double
        description: Their mean outcome.

  - name: deal_correlations
    description: One row for each pair among the outcome and the 19 numbers that follow it most closely.
    columns:
      - name: first_column
        data_type: varchar
        description: >-
          `deal_outcome` or a number that the deal model reads.
      - name: second_column
        data_type: varchar
        description: Another, or the same.
      - name: correlation
        data_type: double
        description: Pearson's.
      - name: listing_count
        data_type: bigint
        description: The listings with a known outcome that have both, among at most 50,000.
