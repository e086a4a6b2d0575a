models:
  - name: price_model_parameters
    description: One row for each model and shared parameter, on the scale of ln(price).
    data_tests:
      - unique_key:
          name: price_model_parameters_key
          arguments: {columns: [model, parameter]}
      - holds:
          name: price_model_parameters_ranges
          arguments:
            conditions:
              - low < high
              - sd > 0
              - isfinite(mean)
    columns:
      - name: model
        data_type: varchar
        description: The model, which is `varying_intercept`.
      - name: parameter
        data_type: varchar
        description: >-
          `intercept`, `slope` (if the predictor varies), `sigma` (within categories) or `sigma_intercept` (between
          them).
      - name: mean
        data_type: double
        description: The posterior mean.
      - name: sd
        data_type: double
        description: The posterior standard deviation.
      - name: low
        data_type: double
        description: The lower end of the central interval, at `interval_level`.
      - name: high
        data_type: double
        description: The upper end of that interval.
      - name: r_hat
        data_type: double
        description: How far the chains disagree; 1 is not at all.
      - name: ess_bulk
        data_type: double
        description: The effective number of draws.
      - name: divergences
        data_type: integer
        description: The model's divergent transitions after warm-up.

  - name: category_prices
    description: >-
      One row for each model and category with a priced listing. A typical price is exp(intercept + slope *
      predictor).
    data_tests:
      - unique_key:
          name: category_prices_key
          arguments: {columns: [model, category]}
      - holds:
          name: category_prices_ranges
          arguments:
            conditions:
              - intercept_low < intercept_high
              - isfinite(intercept)
              - slope is null or slope_low < slope_high
      - same_total:
          name: category_prices_keeps_every_priced_listing
          arguments:
            total: sum(listing_count) / count(distinct model)
            source: ref('stg_listings')
            source_total: count(*) filter (price > 0)
            fit: ref('fit_prices')
    columns:
      - name: model
        data_type: varchar
        description: The model, which is `varying_intercept`.
      - name: category
        data_type: varchar
        description: The full category, or `(no category)`.
      - name: listing_count
        data_type: bigint
        description: Its priced listings.
      - name: intercept
        data_type: double
        description: The posterior mean of ln(price) where the predictor is 0, drawn toward the other categories.
      - name: intercept_low
        data_type: double
        description: The lower end of its central interval, at `interval_level`.
      - name: intercept_high
        data_type: double
        description: The upper end of that interval.
      - name: slope
        data_type: double
        description: The change in ln(price) for one unit of `price_predictor`; null if that never varies.
      - name: slope_low
        data_type: double
        description: The lower end of its interval.
      - name: slope_high
        data_type: double
        description: The upper end of its interval.
