models:
  - name: label_sepsis
    description: >
      One row per stay and definition. Times count from ICU admission.
    data_tests:
      - one_row_per: {name: label_sepsis_has_its_grain, arguments: {key: [stay_key, definition]}}
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: definition, description: "{{ doc('definition') }}", config: {meta: {unit: category}}}
      - {name: is_septic, description: "{{ doc('is_septic') }}", config: {meta: {unit: flag}}}
      - {name: reason, description: "Why the stay is septic, is not, or cannot be told.", config: {meta: {unit: text}}}
      - {name: suspicion_minute, description: "{{ doc('suspicion_minute') }}", config: {meta: {unit: minutes}}}
      - {name: onset_minute, description: "{{ doc('onset_minute') }}", config: {meta: {unit: minutes}}}
      - {name: antibiotic_minute, description: "The antibiotic that pairs with the culture, which need not be the first (see `sepsis_bundle`); the start of its day if it has only a date.", config: {meta: {unit: minutes}}}
      - {name: culture_minute, description: "The culture of the suspicion.", config: {meta: {unit: minutes}}}
      - {name: precision_minutes, description: "1440 where the antibiotic or the culture has only a date, else 1.", config: {meta: {unit: minutes}}}
      - {name: organ_failure_minute, description: "The end of the first hour in the window that meets the SOFA rule.", config: {meta: {unit: minutes}}}
      - {name: sofa, description: "SOFA at that hour.", config: {meta: {unit: points}}}
      - {name: baseline_sofa, description: "The SOFA that it is compared with.", config: {meta: {unit: points}}}
      - {name: confirmed_minute, description: "When every criterion had been met.", config: {meta: {unit: minutes}}}
      - {name: has_shock, description: "A vasopressor with a lactate above 2 mmol/L during the episode. NULL if not septic, or not recorded.", config: {meta: {unit: flag}}}
      - {name: shock_minute, description: "The end of the first hour of shock.", config: {meta: {unit: minutes}}}
      - {name: onset_setting, description: "`community` up to 48 hours after hospital admission, else `hospital`.", config: {meta: {unit: category}}}
      - {name: onset_at, description: "The onset on the hospital's own clock. NULL where the source has no calendar. MIMIC's dates are shifted.", config: {meta: {unit: timestamp}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: label_mortality
    description: >
      One row per stay. Days count from ICU admission, or from a registry's time zero.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: died_icu, description: "Died before leaving the ICU.", config: {meta: {unit: flag}}}
      - {name: died_hospital, description: "Died before leaving the hospital.", config: {meta: {unit: flag}}}
      - {name: died_28d, description: "Died within 28 days. NULL if not followed for that long.", config: {meta: {unit: flag}}}
      - {name: died_30d, description: "Died within 30 days. NULL if not followed for that long.", config: {meta: {unit: flag}}}
      - {name: death_minute, description: "The time of death; the start of the day if only the date is known.", config: {meta: {unit: minutes}}}
      - {name: died_before_admission, description: "The record puts death before the stay, so no cohort takes it.", config: {meta: {unit: flag}}}
      - {name: dead_by_minute, description: "The latest time at which death can have come. No prediction is made after it.", config: {meta: {unit: minutes}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: definition_agreement
    description: >
      One row per source and ordered pair of definitions, over the stays that both can judge.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: definition_a, description: "The first of the two sepsis definitions.", config: {meta: {unit: category}}}
      - {name: definition_b, description: "The second of the two.", config: {meta: {unit: category}}}
      - {name: stays, description: "How many stays both can judge.", config: {meta: {unit: stays}}}
      - {name: both_septic, description: "Septic by both.", config: {meta: {unit: stays}}}
      - {name: only_a, description: "Septic by the first alone.", config: {meta: {unit: stays}}}
      - {name: only_b, description: "Septic by the second alone.", config: {meta: {unit: stays}}}
      - {name: neither, description: "Septic by neither.", config: {meta: {unit: stays}}}
      - {name: both_timed, description: "With an onset by both.", config: {meta: {unit: stays}}}
      - {name: median_onset_shift_hours, description: "The second's onset less the first's.", config: {meta: {unit: hours}}}
      - {name: median_onset_distance_hours, description: "The same, without its sign.", config: {meta: {unit: hours}}}
      - {name: agreement, description: "The share of stays with the same label.", config: {meta: {unit: share}}}
      - {name: kappa, description: "Cohen's kappa.", config: {meta: {unit: ratio}}}

  - name: sepsis_evidence
    description: >
      One row per definition and fact behind a stay's label. `sepsismart explain` reads it.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: definition, description: "The definition that the row bears on. Each antibiotic and culture is listed under every definition.", config: {meta: {unit: category}}}
      - {name: kind, description: "`antibiotic`, `culture`, `organ`, `code`, or `doubt` for a row that may be an antibiotic or a culture.", config: {meta: {unit: category}}}
      - {name: event_minute, description: "When it happened.", config: {meta: {unit: minutes}}}
      - {name: precision_minutes, description: "1440 for a date with no time, else 1.", config: {meta: {unit: minutes}}}
      - {name: item, description: "The drug, concept or diagnosis code.", config: {meta: {unit: category}}}
      - {name: value, description: "The worst value of an organ row. NULL for a drug at an unknown dose.", config: {meta: {unit: see unit}}}
      - {name: unit, description: "The unit of the value.", config: {meta: {unit: category}}}
      - {name: component, description: "The SOFA component that the value feeds.", config: {meta: {unit: category}}}
      - {name: points, description: "That component's score.", config: {meta: {unit: points}}}
      - {name: sofa_hour, description: "The hour that decided the label, or of the stay's highest SOFA.", config: {meta: {unit: hours}}}
      - {name: origin, description: "The raw table.", config: {meta: {unit: category}}}
      - {name: row_id, description: "The raw table's own id of the row.", config: {meta: {unit: id}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: sepsis_episodes
    description: >
      One row per episode of sepsis and definition, in any setting. Minutes count from the start of `stay_id`, or from hospital admission where that is NULL.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "The stay that it falls in, or else the admission's next stay, or else its last. NULL in an admission with no stay.", config: {meta: {unit: id}}}
      - {name: patient_id, description: "{{ doc('patient_id') }}", config: {meta: {unit: id}}}
      - {name: site, description: "{{ doc('site') }}", config: {meta: {unit: category}}}
      - {name: definition, description: "{{ doc('definition') }}", config: {meta: {unit: category}}}
      - {name: episode_number, description: "1 for the admission's first episode by this definition. The next begins 14 days or more after an onset.", config: {meta: {unit: ordinal}}}
      - {name: setting, description: "Where the patient was at the onset: `ed`, `ward`, `step_down`, `icu` or `theatre`. NULL if the record does not say.", config: {meta: {unit: category}}}
      - {name: care_unit, description: "The unit at the onset.", config: {meta: {unit: category}}}
      - {name: onset_setting, description: "`community` up to 48 hours after hospital admission, else `hospital`.", config: {meta: {unit: category}}}
      - {name: sofa, description: "SOFA at `organ_failure_minute`.", config: {meta: {unit: points}}}
      - {name: baseline_sofa, description: "The SOFA that it is compared with.", config: {meta: {unit: points}}}
      - {name: organs, description: "The organs that scored then, with their points, such as `coagulation 1, renal 2`.", config: {meta: {unit: text}}}
      - {name: has_shock, description: "A vasopressor with a lactate above 2 mmol/L during the episode. NULL if the hospital records no infusions.", config: {meta: {unit: flag}}}
      - {name: died_hospital, description: "Whether the patient died in this admission. NULL if that is not known.", config: {meta: {unit: flag}}}
      - {name: precision_minutes, description: "1440 where the antibiotic or the culture of the suspicion has only a date, else 1.", config: {meta: {unit: minutes}}}
      - {name: onset_minute, description: "The onset, as the definition times it.", config: {meta: {unit: minutes}}}
      - {name: suspicion_minute, description: "The earlier of the culture and the antibiotic that show a suspicion of infection.", config: {meta: {unit: minutes}}}
      - {name: organ_failure_minute, description: "The end of the first hour in the window that meets the SOFA rule.", config: {meta: {unit: minutes}}}
      - {name: shock_minute, description: "The end of the first hour of shock.", config: {meta: {unit: minutes}}}
      - {name: confirmed_minute, description: "When every criterion had been met.", config: {meta: {unit: minutes}}}
      - {name: hospital_onset_minute, description: "`onset_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_suspicion_minute, description: "`suspicion_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_organ_failure_minute, description: "`organ_failure_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_shock_minute, description: "`shock_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_confirmed_minute, description: "`confirmed_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: onset_at, description: "`onset_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: suspicion_at, description: "`suspicion_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: organ_failure_at, description: "`organ_failure_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: shock_at, description: "`shock_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: confirmed_at, description: "`confirmed_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}

  - name: label_encounter_sepsis
    description: >
      One row per hospital admission and definition of `sepsis_episodes`. It is the denominator of any rate of sepsis.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: definition, description: "{{ doc('definition') }}", config: {meta: {unit: category}}}
      - {name: is_septic, description: "Whether the admission has an episode. NULL where the record cannot tell.", config: {meta: {unit: flag}}}
      - {name: reason, description: "Why the admission is septic, is not, or cannot be told.", config: {meta: {unit: text}}}
      - {name: episodes, description: "Its rows in `sepsis_episodes`. NULL where the record cannot tell.", config: {meta: {unit: count}}}
