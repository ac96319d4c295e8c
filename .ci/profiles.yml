# For `make lint`, which must leave the checkout's own warehouse alone.
sepsismart:
  target: lint
  outputs:
    lint:
      type: duckdb
      path: target/lint/warehouse.duckdb
      threads: 2
      config_options: {autoinstall_known_extensions: false}
