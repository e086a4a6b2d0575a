models:
  - name: model_runs
    description: One row for each analysis and run on the current data set. A view, so it shows a failed fit too.
    data_tests:
      - unique_key:
          name: model_runs_key
          arguments: {columns: [run_id]}
      - holds:
          name: model_runs_ranges
          arguments:
            conditions:
              - status = 'fitted' or (status in ('reused', 'kept', 'skipped', 'failed') and reason is not null)
              - seconds >= 0
    columns:
      - name: run_id
        data_type: integer
        description: The number of the run, which rises over time.
      - name: analysis
        data_type: varchar
        description: ratings, prices, deals, similar_listings, toxicity, recommendations or shops.
      - name: status
        data_type: varchar
        description: >-
          `fitted`; `reused`, where a stored model served without a fit; `kept`, where a worse refit was turned down;
          `skipped` or `failed`.
      - name: reason
        data_type: varchar
        description: Why it has this status, or for a fitted model what it used or could not do.
      - name: method
        data_type: varchar
        description: The method that was fitted.
      - name: seconds
        data_type: double
        description: Time spent on evaluating and fitting.
      - name: run_at
        data_type: timestamp
        description: When the run ended, in UTC.
      - name: is_latest
        data_type: boolean
        description: Whether this is the latest run of the analysis and part.
      - name: dataset
        data_type: varchar
        description: The name of the data set.
      - name: input_fingerprint
        data_type: varchar
        description: A hash of the input files' contents.
      - name: part
        data_type: varchar
        description: For an analysis with several fits, `suggestions`, `regressions` or `topics`. Null for its main one.
      - name: model_run_id
        data_type: integer
        description: The run whose stored model gave the results.
      - name: is_stored
        data_type: boolean
        description: Whether this run's own model is still stored, so that `pinned_runs` can name it.
      - name: data_fingerprint
        data_type: varchar
        description: A hash of the rows that the fit read.
      - name: format_version
        data_type: integer
        description: The format of the warehouse at the time of the run.
      - name: library_versions
        data_type: varchar
        description: The libraries that fitted it, as JSON.
      - name: model_version
        data_type: integer
        description: The version of the analysis's stored model. A release scores only with its own.
      - name: plan
        data_type: varchar
        description: The algorithms and samples that the size of the data led this run's fit to use, as JSON.

  - name: model_metrics
    description: >-
      One row for each analysis, method and metric of the model in use, on test rows that neither the fit nor
      the choice of method saw.
    data_tests:
      - unique_key:
          name: model_metrics_key
          arguments: {columns: [analysis, method, metric]}
      - holds:
          name: model_metrics_ranges
          arguments:
            conditions:
              - isfinite(value)
    columns:
      - name: analysis
        data_type: varchar
        description: ratings, prices, deals, similar_listings, toxicity, recommendations or shops.
      - name: method
        data_type: varchar
        description: The method that was scored.
      - name: metric
        data_type: varchar
        description: The metric, which the analysis's page defines.
      - name: value
        data_type: double
        description: The score.
      - name: is_chosen
        data_type: boolean
        description: Whether the results come from this method.
      - name: is_baseline
        data_type: boolean
        description: Whether this is the trivial method that a model must beat.
      - name: is_primary
        data_type: boolean
        description: Whether this is the metric that chooses and gates.
      - name: higher_is_better
        data_type: boolean
        description: The direction of the metric.
      - name: run_id
        data_type: integer
        description: The run, in `model_runs`.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'model_runs')", field: run_id}
      - name: part
        data_type: varchar
        description: As in `model_runs`.

  - name: drift
    description: >-
      One row for each fit and column of its inputs or scores, today against the day of its last fit on other input.
    data_tests:
      - holds:
          name: nothing_has_drifted
          config: {severity: warn}
          arguments:
            conditions:
              - not has_drifted
    columns:
      - name: analysis
        data_type: varchar
        description: As in `model_runs`.
      - name: part
        data_type: varchar
        description: As in `model_runs`.
      - name: column_name
        data_type: varchar
        description: An input column, an attribute or a score.
      - name: model_run_id
        data_type: integer
        description: The run of that fit. After a refit, it is the one whose model was replaced.
      - name: rows_at_fit
        data_type: bigint
        description: The rows then.
      - name: rows_now
        data_type: bigint
        description: The rows now.
      - name: stability_index
        data_type: double
        description: >-
          The population stability index: 0 for no change, and above 0.2 for a large one.
      - name: has_drifted
        data_type: boolean
        description: Whether that exceeds `max_drift` beyond chance, or the column is gone.
