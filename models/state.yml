# What models and tests read of the state, which src/stallwise/warehouse/state.sql defines.
sources:
  - name: stallwise_state
    schema: stallwise_state
    tables:
      - name: current_runs
        description: One row for each attempt to fit an analysis on the current data set.
      - name: current_metrics
        description: One row for each held-out score of the models in use.
      - name: current_changes
        description: One row for each input and check of the current data set.
