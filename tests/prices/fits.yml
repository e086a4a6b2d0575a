prices: {version: 1, layout: "842ebac8f1b93965"}

prices.regressions:
  version: 1
  layout: "9bcacb6c243cc561"
  other_plan: {design_cells: 3000, simulated_rows: 100}

prices.suggestions:
  version: 4
  layout: "349518e8379fa038"
  other_plan:
    fold_count: 5
    members: [ridge, extra_trees]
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
