models:
  - name: all_attributes
    description: One row per fact about an encounter or a stay, such as a diagnosis, from all the adapters together.
  - name: all_encounters
    description: One row per hospital encounter, from all the adapters together.
  - name: all_intervals
    description: One row per dose, infusion or period of a therapy, from all the adapters together.
  - name: all_locations
    description: One row per period that a patient spent in one unit, from all the adapters together.
  - name: all_microbiology
    description: One row per specimen, organism and drug tested, from all the adapters together.
  - name: all_observations
    description: One row per measurement or event, from all the adapters together.
  - name: all_other_rows
    description: One row per raw table and reason why some of its rows yield no fact, from all the adapters together.
  - name: all_outcomes
    description: One row per stay or encounter and its outcome, from all the adapters together.
  - name: all_stays
    description: One row per stay, from all the adapters together.
  - name: sources_with_stays
    description: One row per source that lists its stays. Any other has them from its locations.
