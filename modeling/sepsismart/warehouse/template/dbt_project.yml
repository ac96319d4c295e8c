name: my_hospital
version: "0.1.0"
profile: sepsismart

flags:
  send_anonymous_usage_stats: false
  # The package reads your adapter on purpose; without this, dbt warns about it.
  require_ref_searches_node_package_before_root: true

vars:
  code_seeds: [codes_hospital]
  # Each of these seeds adds its rows to one of the package's.
  own_seeds:
    concepts: our_concepts
    units: our_units
    drug_names: our_drug_names
    ingredients: our_ingredients
    sepsis_definitions: our_sepsis_definitions
    sepsis_codes: our_sepsis_codes
  # For plain `dbt build`. `sepsismart build` sets these two from its sources.
  adapters: [hospital]
  extracts: warehouse.extracts/current

seeds:
  my_hospital:
    +schema: seeds
    codes_hospital:
      +column_types: {code: string, unit: string, value: double}
    our_sepsis_codes:
      +column_types: {prefix: string}

models:
  my_hospital:
    hospital:
      +schema: adapters
      +materialized: view
    marts:
      +schema: marts
      +materialized: table
