stallwise:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ env_var('STALLWISE_WAREHOUSE', 'warehouse.duckdb') }}"
      # A second dbt thread is no faster and breaks TensorFlow's seeding; the libraries use the cores.
      threads: 1
      # Publishes the marts after a passing build.
      plugins:
        - module: stallwise.plugin
      config_options:
        autoinstall_known_extensions: false
        # BI drivers lag behind DuckDB, and cannot open a file in its newest format.
        storage_compatibility_version: v1.4.0
      settings:
        TimeZone: UTC
