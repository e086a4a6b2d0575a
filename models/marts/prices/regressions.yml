models:
  - name: price_regression_terms
    description: One row for each formula and term of the regressions on ln(1 + price).
    data_tests:
      - unique_key:
          name: price_regression_terms_key
          arguments: {columns: [formula, term]}
      - holds:
          name: price_regression_terms_ranges
          arguments:
            conditions:
              - low <= estimate and estimate <= high
    columns:
      - name: formula
        data_type: varchar
        description: The right-hand side, as given.
      - name: term
        data_type: varchar
        description: The term, as statsmodels names it.
      - name: estimate
        data_type: double
        description: Its coefficient.
      - name: std_error
        data_type: double
        description: The coefficient's standard error.
      - name: p_value
        data_type: double
        description: Of the two-sided test that it is 0.
      - name: low
        data_type: double
        description: The lower end of its confidence interval, at `interval_level`.
      - name: high
        data_type: double
        description: The upper end of that interval.
      - name: standardized_estimate
        data_type: double
        description: The effect of one standard deviation of the term. For the intercept, the mean.
      - name: standardized_std_error
        data_type: double
        description: Its standard error. Null for the intercept.

  - name: price_regression_fits
    description: One row for each formula, with errors on the scale of ln(1 + price).
    data_tests:
      - unique_key:
          name: price_regression_fits_key
          arguments: {columns: [formula]}
    columns:
      - name: formula
        data_type: varchar
        description: The right-hand side, as given.
      - name: listing_count
        data_type: bigint
        description: The priced listings that have every column of the formula.
      - name: r_squared
        data_type: double
        description: The share of variance explained, on those listings.
      - name: mae
        data_type: double
        description: The mean absolute error on them.
      - name: mse
        data_type: double
        description: The mean squared error on them.
      - name: aic
        data_type: double
        description: Akaike's criterion. It compares formulas with the same listings only.
      - name: sigma
        data_type: double
        description: The standard deviation of the noise.
      - name: simulated_coverage
        data_type: double
        description: The share of prices within the central 95% of their own simulations.
      - name: test_r_squared
        data_type: double
        description: As `r_squared`, on a fifth of the listings, from a fit without them.
      - name: test_mae
        data_type: double
        description: As `mae`, on that fifth.
      - name: test_mse
        data_type: double
        description: As `mse`, on that fifth.

  - name: price_regression_checks
    description: One row for each formula and bin of prices. A sound model simulates what was observed.
    columns:
      - name: formula
        data_type: varchar
        description: The right-hand side, as given.
      - name: log_price
        data_type: double
        description: The middle of the bin, as ln(1 + price).
      - name: observed_density
        data_type: double
        description: Of the listings' own prices.
      - name: fitted_density
        data_type: double
        description: Of the fitted prices, which lack the noise.
      - name: simulated_density
        data_type: double
        description: Of prices simulated with the coefficients' joint uncertainty and the noise.

  - name: price_regression_designs
    description: One row for each formula and term, with what the macro `price_what_if` computes from.
    columns:
      - name: formula
        data_type: varchar
        description: The right-hand side, as given.
      - name: term_number
        data_type: integer
        description: The term's place, from 1.
      - name: estimate
        data_type: double
        description: Its coefficient.
      - name: factors
        data_type: >-
          struct(attribute varchar, transform varchar, power double, mean double, levels varchar[],
          level_values double[], usual_values double[])[]
        description: The functions of columns whose product the term is.
      - name: covariances
        data_type: double[]
        description: Of its coefficient with each term's.
      - name: spreads
        data_type: double[]
        description: Of its contribution to the price with each term's, across listings.
      - name: sigma
        data_type: double
        description: The standard deviation of the noise.
      - name: t_value
        data_type: double
        description: Standard errors in half an interval, at `interval_level`.
