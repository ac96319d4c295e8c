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

on-run-start: "{{ sepsismart.before_building() }}"

seeds:
  sepsismart:
    +schema: seeds
    # Their plain names belong to models/vocabulary, which adds a user's own rows.
    concepts: {+alias: bundled_concepts}
    units: {+alias: bundled_units}
    drug_names: {+alias: bundled_drug_names}
    ingredients: {+alias: bundled_ingredients}
    sepsis_definitions: {+alias: bundled_sepsis_definitions}
    sepsis_codes: {+alias: bundled_sepsis_codes}

models:
  sepsismart:
    +materialized: table
    staging:
      +schema: staging
      +materialized: ephemeral
    vocabulary:
      +schema: seeds
    adapters:
      +schema: adapters
      +materialized: view
      # Spark plans a view anew wherever it is read.
      all:
        +materialized: "{{ 'table' if target.type == 'spark' else 'view' }}"
    core:
      +schema: core
      # A model enters the definition_hash of every feature below it, unless `only_for` narrows that.
      # Apart from a whole kind, what it lists is also made from the concepts that its SQL names.
      core_intervals: &of_intervals
        +meta: {only_for: ["kind:state", "kind:event", "kind:amount", "feed:infusions", "feed:fluids"]}
      converted_intervals: *of_intervals
      unread_intervals: {+meta: {only_for: ["kind:state", "kind:event", "kind:amount"]}}
    clinical:
      +schema: clinical
      facts:
        fluid_facts: {+meta: {only_for: ["kind:amount", net_balance]}}
        gcs_facts: {+meta: {only_for: [gcs, gcs_verbal, gcs_untestable]}}
        implied_facts: {+meta: {only_for: [sedation, comfort_care, noninvasive_ventilation]}}
        oxygenation_facts: {+meta: {only_for: [pf_ratio, pf_ratio_ventilated]}}
        temperature_facts: {+meta: {only_for: [temperature]}}
        treatment_facts: {+meta: {only_for: ["kind:state", "kind:event"]}}
        urine_periods: {+meta: {only_for: [sofa]}}
        ventilation_facts: {+meta: {only_for: [ventilation]}}
      scores:
        sofa: {+meta: {only_for: [sofa]}}
    marts:
      +schema: marts
    quality:
      +schema: quality
    meta:
      +schema: meta
