models:
  - name: fit_prices
    description: One row, with the run that holds the stored model and its held-out metrics.
    data_tests:
      - beats_baseline

  - name: scored_price_parameters
    description: One row for each shared parameter of the category model.

  - name: scored_category_prices
    description: One row for each category, with its intercept.
