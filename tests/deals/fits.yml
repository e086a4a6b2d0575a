deals:
  version: 4
  layout: "e83b483d73249c3a"
  other_plan:
    fold_count: 5
    members: [ridge, lightgbm]
    has_forest: false
    has_neighbors: false
    leaves: 47
    learning_rate: 0.1
    boosts_on_ridge: true
    ridge_tolerance: 0.015
    penalty_rows: 200
    interval_rows: 100
    trend_rows: 200
    demand_rows: 200
