models:
  - name: demand_curve
    description: >-
      One row for each of up to 41 supported prices, with the chance of a deal for a typical listing. It is level where
      the data shows no effect of the price.
    data_tests:
      - unique_key:
          name: demand_curve_key
          arguments: {columns: [price_ratio]}
    columns:
      - name: price_ratio
        data_type: double
        description: The price divided by the listing's market price.
      - name: deal_probability
        data_type: double
        description: The chance at that price, for a listing with the usual deal rate in a shop with no markup.
