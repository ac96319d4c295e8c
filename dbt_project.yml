name: sepsismart
version: "0.1.0"
profile: sepsismart
require-dbt-version: [">=1.11.0", "<1.12.0"]

model-paths: [dbt_project/models]
macro-paths: [dbt_project/macros]
seed-paths: [dbt_project/seeds]
test-paths: [dbt_project/tests]

flags:
  send_anonymous_usage_stats: false

seeds:
  sepsismart:
    +schema: seeds

models:
  sepsismart:
    +materialized: table
    staging:
      +materialized: ephemeral
    adapters:
      +schema: adapters
      +materialized: view
    core:
      +schema: core
    clinical:
      +schema: clinical
    marts:
      +schema: marts
    quality:
      +schema: quality
    meta:
      +schema: meta
