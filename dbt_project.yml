name: stallwise
version: 0.1.0
profile: stallwise
require-dbt-version: [">=1.11.0", "<2.0.0"]

model-paths: [models, python_models]
test-paths: [data_tests]
clean-targets: [target, logs]

# Settings go in `--vars` or under a `vars:` key here. models/settings.yml declares them.

flags:
  # `--select +TABLE` must not pick up tests that also need tables it does not build.
  indirect_selection: buildable
  send_anonymous_usage_stats: false

on-run-start: "{{ stallwise.start_run() }}"
on-run-end: "{{ stallwise.end_run(results) }}"

models:
  stallwise:
    # As `table`, but one is built again only if something that it is made from has changed. A Python model must ask
    # for it itself.
    +materialized: kept_table
    +pre-hook: ["{{ stallwise.check_retry() }}", "{{ stallwise.describe_lineage() }}"]
    # The Python models are the internal steps that no folder below claims.
    +schema: intermediate
    build_settings:
      +schema: staging
    inputs:
      +schema: staging
    staging:
      +schema: staging
      +post-hook: {sql: "{{ stallwise.check_changes() }}", transaction: false}
    marts:
      +schema: marts
      +contract: {enforced: true}
      +persist_docs: {relation: true, columns: true}

# They read no data, so only `make test` runs them.
unit_tests:
  stallwise:
    +enabled: "{{ env_var('STALLWISE_UNIT_TESTS', 'False') | as_bool }}"

seeds:
  stallwise:
    +schema: seeds
