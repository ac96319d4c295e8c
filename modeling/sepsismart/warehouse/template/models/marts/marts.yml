# `sepsismart docs --project .` shows these descriptions and units.
models:
  - name: sepsis_by_unit
    description: One row per source and care unit.
    columns:
      - {name: source, description: The source's name., config: {meta: {unit: category}}}
      - {name: care_unit, description: The unit of admission., config: {meta: {unit: category}}}
      - {name: stays, description: ICU stays., config: {meta: {unit: stays}}}
      - {name: septic_stays, description: Those that meet Sepsis-3., config: {meta: {unit: stays}}}
