models:
  - name: int_price_statistics
    description: >-
      One row for each category and split, with the sufficient statistics of the predictor (x) and ln(price) (y).
