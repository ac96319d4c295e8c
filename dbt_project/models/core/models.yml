models:
  - name: drug_map
    description: One row per drug name in use, with its concept.
  - name: matched_intervals
    description: One row per interval, with what its code, name and route say of it.
  - name: converted_intervals
    description: One row per interval of a concept, with its rate and volume in the concept's unit.
  - name: shared_minutes
    description: One row per encounter and minute at which two intervals have the same names.
  - name: stay_demographics
    description: One row per stay of the input contract, with its age and sex where they can be read.
  - name: code_concepts
    description: One row per source, code and concept, which is the code's own or its second.
  - name: unit_map
    description: One row per concept and unit, with how to convert it to the concept's own.
  - name: route_map
    description: One row per route in use, with whether it is intravenous or local.
  - name: unread_intervals
    description: One row per interval that could not be read, and feed that it may belong to.
  - name: source_traits
    description: One row per source, with whether every encounter has a stay, and whether all share one calendar.
  - name: timelines
    description: One row per period of an encounter, with the stay that its facts belong to and the zero of each clock.
  - name: measured_concepts
    description: One row per concept of `measurements`, with its unit.
  - name: repeated_amounts
    description: One row per charted volume that repeats an earlier row.
  - name: unit_periods
    description: One row per period that a patient spent in one unit, on the encounter's clock.
  - name: encounter_outcomes
    description: One row per encounter with an outcome. No feature may descend from it.
