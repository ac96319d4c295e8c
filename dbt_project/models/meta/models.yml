models:
  - name: meta_feeds
    description: One row per source and feed that it is declared to record.
  - name: meta_sources
    description: One row per source, with its adapter and whether it is synthetic.
  - name: meta_tables
    description: One row per source and raw table, with its number of rows and its fingerprint.
  - name: warehouse
    description: One row per warehouse, with the version of its format.
