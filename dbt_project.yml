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
    # Their plain names belong to models/vocabulary, which adds a user's own rows.
    concepts: {+alias: bundled_concepts}
    units: {+alias: bundled_units}
    drug_names: {+alias: bundled_drug_names}
    sepsis_definitions: {+alias: bundled_sepsis_definitions}
    sepsis_codes: {+alias: bundled_sepsis_codes}

models:
  sepsismart:
    +materialized: table
    staging:
      +materialized: ephemeral
    vocabulary:
      +schema: seeds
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
