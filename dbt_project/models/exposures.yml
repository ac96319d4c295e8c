# The commands that read the marts. `dbt build --select +exposure:ward_monitor` builds what one of them reads.
exposures:
  - name: studies
    type: ml
    description: "`sepsismart study` fits and validates models on a training set, and compares them with the usual scores."
    owner: {name: sepsismart}
    depends_on:
      - ref('sepsismart', 'train_later_sepsis')
      - ref('sepsismart', 'train_mortality_28d')
      - ref('sepsismart', 'train_mortality_30d')
      - ref('sepsismart', 'train_mortality_coded_hospital')
      - ref('sepsismart', 'train_mortality_coded_icu')
      - ref('sepsismart', 'train_mortality_hospital')
      - ref('sepsismart', 'train_onset')
      - ref('sepsismart', 'baselines')
      - ref('sepsismart', 'cohort_attrition')
      - ref('sepsismart', 'feature_catalog')

  - name: scoring
    type: ml
    description: "`sepsismart score` applies a saved model to a warehouse."
    owner: {name: sepsismart}
    depends_on:
      - ref('sepsismart', 'features_static')
      - ref('sepsismart', 'features_hourly')
      - ref('sepsismart', 'features_window')
      - ref('sepsismart', 'features_first_day')
      - ref('sepsismart', 'features_registry')
      - ref('sepsismart', 'feature_catalog')

  - name: ward_monitor
    type: application
    description: "`sepsismart serve` runs these models on a ward's live data, and shows each bed's risk."
    owner: {name: sepsismart}
    depends_on:
      - ref('sepsismart', 'features_static')
      - ref('sepsismart', 'features_hourly')
      - ref('sepsismart', 'features_window')
      - ref('sepsismart', 'feature_catalog')

  - name: quality_page
    type: dashboard
    description: "`sepsismart check` shows what became of the raw rows."
    owner: {name: sepsismart}
    depends_on:
      - ref('sepsismart', 'row_accounting')
      - ref('sepsismart', 'rejected_values')
      - ref('sepsismart', 'unmapped_codes')
      - ref('sepsismart', 'coverage')
      - ref('sepsismart', 'cohort_attrition')

  - name: explanations
    type: analysis
    description: "`sepsismart explain` says why one stay is or is not septic."
    owner: {name: sepsismart}
    depends_on:
      - ref('sepsismart', 'stays')
      - ref('sepsismart', 'label_sepsis')
      - ref('sepsismart', 'sepsis_evidence')
      - ref('sepsismart', 'sofa_hourly')
