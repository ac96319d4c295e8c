sepsismart:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: warehouse.duckdb
      schema: main
      # DuckDB spreads one query over all cores; a second thread hides dbt's own time between queries.
      threads: 2
      config_options:
        autoinstall_known_extensions: false
        preserve_insertion_order: false
        # Merging each shard's last rows into the next shard would write the wide tables twice.
        max_vacuum_tasks: 0
        memory_limit: "{{ env_var('SEPSISMART_MEMORY_LIMIT', '4GB') }}"
