# What each mart showed at a minute, `cut`, on the row's own clock.
# A row is there if `row` holds. Only the columns under `kept` and `changed` have values, and a table
# that is not listed has no rows. So what nobody has placed in time counts as not yet known.
# All of an earlier encounter is known, and its `cut` lies beyond every minute.

stays:
  row: cut >= 0
  kept: [source, stay_id, encounter_id, patient_id, site, period, age_years, sex, care_unit, setting,
    is_timed, stay_number, hospital_admission_minute, admitted_at, problem, stay_key]
  # As if the patient left a minute after the cut, so that `icu_hours > 24` holds at hour 24.
  changed:
    icu_discharge_minute: if(is_timed and not is_past, least(icu_discharge_minute, cut + 1), icu_discharge_minute)
    hospital_discharge_minute: if(is_past, hospital_discharge_minute, least(hospital_discharge_minute, cut + 1))
    icu_hours: if(is_past or icu_discharge_minute <= cut, icu_hours, (cut + 1) / 60)

encounters:
  row: cut >= 0
  # Where only an ICU stay gives them, age and sex would tell on the ward who is going to have one.
  with:
    has_demographics: >
      facts.source not in (
          select source from warehouse.marts.encounters where stay_count = 0
          group by source having count(age_years) = 0
      )
      or (facts.source, facts.encounter_id) in (
          select (source, encounter_id) from {horizons} where stay_id is not null and cut >= 0
      )
  kept: [source, encounter_id, patient_id, site, period, fold, admitted_at]
  changed:
    age_years: if(is_past or has_demographics, age_years, null)
    sex: if(is_past or has_demographics, sex, null)
    discharge_minute: if(is_past, discharge_minute, least(discharge_minute, cut + 1))
    setting: if(cut >= 60, setting, null)

locations:
  row: start_minute <= cut
  kept: [source, encounter_id, stay_id, location_number, setting, care_unit, start_minute, hospital_start_minute,
    start_at, admitted_at]
  changed:
    end_minute: if(end_minute <= cut, end_minute, null)
    hospital_end_minute: if(end_minute <= cut, hospital_end_minute, null)
    end_at: if(end_minute <= cut, end_at, null)

# A row is a result, so it is there once reported. Only later specimens tell a contaminant.
cultures:
  row: is_past or known_minute <= cut
  kept: [source, encounter_id, stay_id, specimen_id, specimen, specimen_name, is_screen, is_positive, organism,
    organism_name, organism_group, event_minute, known_minute, hospital_event_minute, hospital_known_minute,
    event_at, known_at, precision_minutes, origin, row_id]

susceptibilities: {row: is_past or known_minute <= cut, kept: all}

measurements:
  row: known_minute <= cut
  kept: [source, encounter_id, stay_id, concept, value, unit, event_minute, known_minute, hospital_event_minute,
    hospital_known_minute, event_at, known_at, precision_minutes, is_unverified, code, origin, row_id, part]

treatments:
  row: known_minute <= cut
  kept: [source, encounter_id, stay_id, ingredient, class, route, is_order, start_minute, known_minute,
    hospital_start_minute, hospital_known_minute, start_at, known_at, precision_minutes, name, origin, row_id]
  changed:
    end_minute: if(end_minute <= cut, end_minute, null)
    hospital_end_minute: if(end_minute <= cut, hospital_end_minute, null)
    end_at: if(end_minute <= cut, end_at, null)
    dose: if(dose_known_minute <= cut, dose, null)
    dose_unit: if(dose_known_minute <= cut, dose_unit, null)
    dose_known_minute: if(dose_known_minute <= cut, dose_known_minute, null)

label_sepsis:
  row: is_past or confirmed_minute <= cut
  kept: [source, stay_id, definition, is_septic, suspicion_minute, onset_minute, antibiotic_minute, culture_minute,
    precision_minutes, organ_failure_minute, confirmed_minute, onset_at, stay_key]
  changed:
    has_shock: if(is_past or shock_minute <= cut, has_shock, null)
    shock_minute: if(shock_minute <= cut, shock_minute, null)

sepsis_episodes:
  row: is_past or confirmed_minute <= cut
  kept: [source, encounter_id, stay_id, patient_id, site, definition, episode_number, setting, care_unit,
    onset_setting, precision_minutes, onset_minute, suspicion_minute, confirmed_minute, hospital_onset_minute,
    hospital_suspicion_minute, hospital_confirmed_minute, onset_at, suspicion_at, confirmed_at]

cohort_sepsis3:
  row: >
    is_past or cut >= (
        select confirmed_minute from warehouse.marts.label_sepsis as labels
        where labels.stay_key = facts.stay_key and labels.definition = facts.definition
    )
  kept: all

# Its members have reached hour 6 without an onset.
cohort_at_risk:
  row: cut >= 360
  kept: [source, stay_id, patient_id, site, age_years, sex, definition, stay_key]

label_mortality:
  row: cut >= 0
  kept: [source, stay_id, died_before_admission, stay_key]

# `sepsismart check` proves these four against the raw data.
features_static: {row: cut >= 0, kept: all}
features_first_day: {row: cut >= 1440, kept: all}
features_hourly: {row: 60 * hour <= cut, kept: all}
features_window: {row: 60 * hour <= cut, kept: all}

features_scores: {row: 60 * hour <= cut, kept: all}
cohort_registry: {row: cut >= 0, kept: all}
features_registry: {row: cut >= 0, kept: all}

# Discharge codes and lengths of stay are known once the encounter is over.
comorbidities: {row: is_past, kept: all}
cohort_sepsis_coded: {row: is_past, kept: all}
retrospective: {row: is_past, kept: all}
label_aki: {row: is_past, kept: all}
label_coagulopathy: {row: is_past, kept: all}
