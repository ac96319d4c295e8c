sepsismart:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      # Attached, because only so can the row groups be set. DuckDB shares work among cores by row
      # group, and a shard of a wide table would be only two of the default size.
      path: ":memory:"
      attach:
        - {path: warehouse.duckdb, alias: warehouse, options: {row_group_size: 30720}}
      database: warehouse
      schema: main
      # Makes the warehouse owner-only.
      plugins: [{module: sepsismart.dbt_plugin}]
      settings: {search_path: warehouse.main}
      # DuckDB spreads one query over all cores; a second thread hides dbt's own time between queries.
      threads: 2
      config_options:
        autoinstall_known_extensions: false
        preserve_insertion_order: false
        # Merging each shard's last rows into the next shard would write the wide tables twice.
        max_vacuum_tasks: 0
        enable_external_file_cache: false
        temp_directory: warehouse.duckdb.tmp
        memory_limit: "{{ env_var('SEPSISMART_MEMORY_LIMIT', '4GB') }}"
    # Needs the `spark` extra. The cluster is the one that your spark-defaults.conf names.
    spark:
      type: spark
      method: session
      host: localhost
      schema: default
      threads: 4
      server_side_parameters:
        spark.sql.catalogImplementation: "{{ env_var('SEPSISMART_SPARK_CATALOG', 'hive') }}"
        spark.driver.memory: "{{ env_var('SEPSISMART_SPARK_DRIVER_MEMORY', '4g') }}"
        spark.sql.warehouse.dir: spark-warehouse
        # An overflow or a bad cast stops the build, as in DuckDB, and does not become NULL.
        spark.sql.ansi.enabled: "true"
        spark.sql.session.timeZone: UTC
        # Its pages are open to the network.
        spark.ui.enabled: "false"
        spark.ui.showConsoleProgress: "false"
        # Each of these costs more time in planning than it could save.
        spark.sql.constraintPropagation.enabled: "false"
        spark.sql.lightweightPlanChangeValidation: "false"
        spark.sql.artifact.isolation.enabled: "false"
        spark.sql.ui.explainMode: simple
        spark.sql.maxPlanStringLength: "1000"
        spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs: "false"
        # A reader of one stay reads a whole row group.
        spark.hadoop.parquet.block.row.count.limit: "122880"
