models:
  - name: stg_challenge2019__hours
    description: One row per patient and hour, as the 2019 Challenge has it, renamed and cast.
