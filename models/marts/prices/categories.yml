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
        description: One of the seven models, as docs/prices.md names them.
      - name: parameter
        data_type: varchar
        description: intercept, slope, context, sigma, sigma_intercept, sigma_slope or correlation.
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
            source: ref('stallwise', 'int_priced_listings')
            source_total: count(*) filter (price > 0)
            fit: ref('stallwise', 'fit_prices')
            if_fitted: true
    columns:
      - name: model
        data_type: varchar
        description: One of the seven models, as docs/prices.md names them.
      - name: category
        data_type: varchar
        description: The full category, or `(no category)`.
      - name: listing_count
        data_type: bigint
        description: Its priced listings.
      - name: intercept
        data_type: double
        description: The posterior mean of ln(price) where the predictor is 0, under that model.
      - name: intercept_low
        data_type: double
        description: The lower end of its central interval, at `interval_level`.
      - name: intercept_high
        data_type: double
        description: The upper end of that interval.
      - name: slope
        data_type: double
        description: The change in ln(price) for one unit of `price_predictor`; null in a model without one.
      - name: slope_low
        data_type: double
        description: The lower end of its interval.
      - name: slope_high
        data_type: double
        description: The upper end of its interval.
      - name: typical_price
        data_type: double
        description: exp of the mean of ln(price), at the category's own mean of `price_predictor`.
      - name: typical_low
        data_type: double
        description: The lower end of its interval.
      - name: typical_high
        data_type: double
        description: The upper end of its interval.

  - name: category_price_predictions
    description: One row for each model, category and value of the predictor, with the price of a new listing.
    data_tests:
      - holds:
          name: category_price_predictions_ranges
          arguments:
            conditions:
              - 0 <= low and low < price and price < high
    columns:
      - name: model
        data_type: varchar
        description: The model.
      - name: category
        data_type: varchar
        description: The category, or null for one that has no priced listing yet.
      - name: predictor_value
        data_type: double
        description: Each value of `price_predictor` if it has at most five, and otherwise its 10%, 50% and 90% points.
      - name: price
        data_type: double
        description: The typical price, which is exp of the mean of ln(price).
      - name: low
        data_type: double
        description: The lower end of the central interval for one listing's price, at `interval_level`.
      - name: high
        data_type: double
        description: The upper end of that interval.
