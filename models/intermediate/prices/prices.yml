models:
  - name: int_price_statistics
    description: >-
      One row for each category and split, with the sufficient statistics of the predictor (x) and ln(price) (y).

  - name: int_price_predictors
    description: One row for each listing with a price above zero, with its category, predictor and ln(price).

  - name: int_predictor_values
    description: One row for each value of the predictor at which category prices are predicted.

  - name: int_priced_listings
    description: One row for each listing whose price is learned from, with its folds and its split.

  - name: int_price_features
    description: One row for each listing, with what a price is suggested from.

  - name: int_placeholder_prices
    description: One row for each listing whose price is zero, or too far from its category's to be real.

  - name: int_price_examples
    description: Those listings' features, targets and folds.

  - name: int_price_columns
    description: One row for each priced listing and column that a formula can name.

  - name: int_price_column_profiles
    description: One row for each such column, and whether the default formulas may use it.
