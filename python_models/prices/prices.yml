models:
  - name: fit_prices
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model of category prices.
    data_tests:
      - beats_baseline

  - name: scored_price_parameters
    description: One row for each category model and shared parameter.

  - name: scored_category_prices
    description: One row for each model and category, with its line.

  - name: scored_category_predictions
    description: One row for each model, category and value of the predictor.

  - name: fit_price_suggestions
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model of price suggestions.
    data_tests:
      - beats_baseline

  - name: scored_price_suggestions
    description: One row for each listing, with its price, intervals and drivers.

  - name: fit_price_regressions
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model of the regressions.
    data_tests:
      - beats_baseline

  - name: scored_regression_terms
    description: One row for each formula and term.

  - name: scored_regression_fits
    description: One row for each formula.

  - name: scored_regression_checks
    description: One row for each formula and bin of prices.
