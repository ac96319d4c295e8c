seeds:
  - name: codes_mimic4
    description: The item ids that MIMIC-IV added to those in codes_mimic.
    config:
      column_types: {code: string, unit: string, value: double}

  - name: codes_eicu
    description: >
      eICU's labels, each behind the name of its table, and its HICL drug codes. A laboratory test
      with no unit here is read as the laboratory sent it, because eICU's own conversion of it is unreliable.
    config:
      column_types: {code: string, unit: string, value: double}

  - name: eicu_terms
    description: >
      `like` patterns over eICU's lower-case paths and free-text labels. The lowest `priority` wins,
      except that every match of `history` counts.

  - name: challenge2019_calcium
    description: >
      The ranges of the Challenge's Calcium column, from `low` up to `high`, that are not total calcium.
      Each ends at the trough between two peaks of that hospital's values.
    config:
      column_types: {low: double, high: double}

  - name: clif_codes
    description: >
      The concept of each of CLIF 2.1's categories, with the unit that CLIF prescribes. Where several categories
      share a concept, an export writes the one that `is_exported`.
