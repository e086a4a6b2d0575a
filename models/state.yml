# State lives outside dbt's materialisations, so that it outlasts a rebuild and records a fit that failed.
# The start hook creates these tables from this file. Changing one needs a new format version and a migration.
sources:
  - name: stallwise_state
    schema: stallwise_state
    config: {meta: {format_version: 2}}
    tables:
      - name: format
        description: One row, with the version of the layout of these tables and of the stored models.
        columns:
          - {name: version, data_type: integer}
      - name: loads
        description: One row for each time that input files were found. The latest stamps all that is built after it.
        columns:
          - {name: load_number, data_type: integer}
          - {name: dataset, data_type: varchar}
          - {name: is_demo, data_type: boolean}
          - {name: input_fingerprint, data_type: varchar}
          - {name: loaded_at, data_type: timestamp}
      - name: mart_builds
        description: One row for each mart table, with the load that its rows came from.
        columns:
          - {name: mart, data_type: varchar}
          - {name: load_number, data_type: integer}
      - name: node_results
        description: One row for each model and data test, with how it last ended, and when in the order of all results.
        columns:
          - {name: node, data_type: varchar}
          - {name: has_passed, data_type: boolean}
          - {name: result_number, data_type: bigint}
          - {name: load_number, data_type: integer}
      - name: profiles
        description: One row for each stored model, column and bin, with its rows at the time of the fit.
        columns:
          - {name: run_id, data_type: integer}
          - {name: column_name, data_type: varchar}
          - {name: bin, data_type: varchar}
          - {name: row_count, data_type: bigint}
      - name: runs
        description: One row for each attempt to fit an analysis.
        columns:
          - {name: run_id, data_type: integer}
          - {name: load_number, data_type: integer}
          - {name: analysis, data_type: varchar}
          - {name: method, data_type: varchar}
          - {name: status, data_type: varchar}
          - {name: reason, data_type: varchar}
          - {name: seconds, data_type: double}
          - {name: run_at, data_type: timestamp}
          - {name: model_run_id, data_type: integer}
          - {name: data_fingerprint, data_type: varchar}
          - {name: recipe_fingerprint, data_type: varchar}
          - {name: format_version, data_type: integer}
          - {name: library_versions, data_type: varchar}
      - name: metrics
        description: One row for each held-out score of each method in each run.
        columns:
          - {name: run_id, data_type: integer}
          - {name: method, data_type: varchar}
          - {name: metric, data_type: varchar}
          - {name: value, data_type: double}
          - {name: is_chosen, data_type: boolean}
          - {name: is_baseline, data_type: boolean}
          - {name: is_primary, data_type: boolean}
          - {name: higher_is_better, data_type: boolean}
      - name: stored_models
        description: The parts of each run's model, in chunks, as NumPy arrays, Parquet or text.
        columns:
          - {name: run_id, data_type: integer}
          - {name: part, data_type: varchar}
          - {name: format, data_type: varchar}
          - {name: chunk_number, data_type: integer}
          - {name: content, data_type: blob}
      - name: text_vectors
        description: One row for each pretrained model and text that it has read, with its answer. Safe to empty.
        columns:
          - {name: model, data_type: varchar}
          - {name: text_hash, data_type: varchar}
          - {name: vector, data_type: "float[]"}
