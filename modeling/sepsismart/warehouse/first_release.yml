# What release 0.1.0 built. Its warehouses have no `meta.objects` to tell ours from an analyst's.
adapters: [all_attributes, all_encounters, all_intervals, all_observations, all_other_rows,
  all_outcomes, all_stays, challenge2019__attributes, challenge2019__encounters,
  challenge2019__intervals, challenge2019__observations, challenge2019__other_rows,
  challenge2019__outcomes, challenge2019__stays, challenge2019_records, eicu__attributes,
  eicu__encounters, eicu__intervals, eicu__observations, eicu__other_rows, eicu__outcomes,
  eicu__stays, eicu_diagnosis_codes, eicu_flowsheet, events__attributes, events__encounters,
  events__intervals, events__observations, events__other_rows, events__outcomes, events__stays,
  events_codes, mimic3__attributes, mimic3__encounters, mimic3__intervals, mimic3__observations,
  mimic3__other_rows, mimic3__outcomes, mimic3__stays, mimic3_codes, mimic4__attributes,
  mimic4__encounters, mimic4__intervals, mimic4__observations, mimic4__other_rows, mimic4__outcomes,
  mimic4__stays, mimic4_codes, registry__attributes, registry__encounters, registry__intervals,
  registry__observations, registry__other_rows, registry__outcomes, registry__stays]
clinical: [admission_context, admission_values, angus, antibiotic_starts, antibiotics,
  bedside_scores, clinical_sepsis, coded_sepsis, cohort_exclusions, cohort_steps, concept_features,
  cultures, facts, feed_starts, first_day_observations, first_day_values, fluids_given, gcs_facts,
  hourly_observations, latest_observations, lods, mortality_points, oasis, onset_points,
  oxygenation_facts, saps3, sapsii, sepsis_diagnoses, sepsis_episodes, septic_shock, site_feeds,
  sofa, sofa_inputs, stay_codes, stay_conditions, stay_feeds, stay_observations, stay_spans,
  suspected_infections, temperature_facts, treatment_facts, ventilation_facts]
core: [attributes, code_map, drug_map, encounters, intervals, observations, outcomes,
  registry_features, registry_patients, registry_rules, registry_values, stays]
marts: [baselines, cohort_at_risk, cohort_attrition, cohort_registry, cohort_sepsis3,
  cohort_sepsis_coded, comorbidities, definition_agreement, feature_catalog, features_first_day,
  features_hourly, features_registry, features_static, features_window, label_mortality,
  label_sepsis, registry_catalog, registry_exclusions, registry_retrospective, registry_steps,
  retrospective, scores_first_day, sepsis_evidence, sofa_hourly, stays, train_later_sepsis,
  train_mortality_28d, train_mortality_30d, train_mortality_coded_hospital,
  train_mortality_coded_icu, train_mortality_hospital, train_onset]
meta: [build, feeds, inputs, settings, sources, tables, warehouse]
quality: [coverage, expectations, findings, rejected_values, row_accounting, unmapped_codes]
seeds: [angus_codes, bundled_concepts, bundled_drug_names, bundled_sepsis_codes,
  bundled_sepsis_definitions, bundled_units, care_units, challenge2019_calcium, codes_eicu,
  codes_mimic, codes_mimic4, concepts, condition_codes, conditions, drug_names, eicu_terms,
  feature_statistics, mimic_terms, named_features, repairs, routes, saps3_points, sepsis_codes,
  sepsis_definitions, text_values, units]
