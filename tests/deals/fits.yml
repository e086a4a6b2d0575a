deals:
  version: 3
  layout: "67206728c40867b1"
  other_plan:
    fold_count: 5
    members: [ridge, lightgbm]
    has_forest: false
    leaves: 47
    learning_rate: 0.1
    boosts_on_ridge: true
    ridge_tolerance: 0.015
    penalty_rows: 200
    interval_rows: 100
    trend_rows: 200
    demand_rows: 200
