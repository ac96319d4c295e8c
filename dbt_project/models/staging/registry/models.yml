models:
  - name: stg_registry__cells
    description: One row per registry patient and column, with what the manifest declares of the column.
