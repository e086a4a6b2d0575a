models:
  - name: scored_demand_curve
    description: One row for each of a grid of supported prices.
