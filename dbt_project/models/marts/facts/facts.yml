models:
  - name: encounters
    description: >
      One row per hospital admission, with or without an ICU stay, or registry patient. Minutes count from hospital admission.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: patient_id, description: "{{ doc('patient_id') }}", config: {meta: {unit: id}}}
      - {name: site, description: "{{ doc('site') }}", config: {meta: {unit: category}}}
      - {name: period, description: "{{ doc('period') }}", config: {meta: {unit: category}}}
      - {name: fold, description: "{{ doc('fold') }}", config: {meta: {unit: ordinal}}}
      - {name: age_years, description: "Age at admission, or else at its first stay; 90 for anyone older than 89.", config: {meta: {unit: years}}}
      - {name: sex, description: "`female` or `male`: the admission's own, or else that on which its stays agree.", config: {meta: {unit: category}}}
      - {name: setting, description: "Where the admission began: `ed`, `ward`, `step_down`, `icu` or `theatre`. NULL if that is not recorded.", config: {meta: {unit: category}}}
      - {name: stay_count, description: "Its rows in `stays`.", config: {meta: {unit: count}}}
      - {name: discharge_minute, description: "Hospital discharge.", config: {meta: {unit: minutes}}}
      - {name: died_hospital, description: "Whether the patient died in this admission. NULL if that is not known.", config: {meta: {unit: flag}}}
      - {name: death_minute, description: "Death, in hospital or later. NULL if none is recorded.", config: {meta: {unit: minutes}}}
      - {name: death_precision_minutes, description: "1, or 1440 where `death_minute` is the start of the day of death.", config: {meta: {unit: minutes}}}
      - {name: is_open, description: "The record has neither a discharge nor a hospital outcome, so more may follow. False for a registry patient.", config: {meta: {unit: flag}}}
      - {name: admitted_at, description: "Hospital admission, on the hospital's own clock. NULL where the source has no calendar. MIMIC's dates are shifted.", config: {meta: {unit: timestamp}}}
      - {name: discharged_at, description: "Hospital discharge, on the same clock.", config: {meta: {unit: timestamp}}}

  - name: measurements
    description: >
      One row per usable value of the whole admission. Minutes count from the start of `stay_id`, or from hospital admission where that is NULL.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "The stay that it falls in, or else the admission's next stay, or else its last. NULL in an admission with no stay.", config: {meta: {unit: id}}}
      - {name: concept, description: "A row of the `concepts` seed, such as `lactate`.", config: {meta: {unit: category}}}
      - {name: value, description: "The value, converted to `unit` and within the plausible range.", config: {meta: {unit: see unit}}}
      - {name: unit, description: "The concept's unit.", config: {meta: {unit: category}}}
      - {name: event_minute, description: "When it was measured or drawn.", config: {meta: {unit: minutes}}}
      - {name: known_minute, description: "When it became known. NULL if the source does not say and no lag can be assumed.", config: {meta: {unit: minutes}}}
      - {name: hospital_event_minute, description: "`event_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_known_minute, description: "`known_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: event_at, description: "`event_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: known_at, description: "`known_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: precision_minutes, description: "1, or 1440 where the source gives only a date.", config: {meta: {unit: minutes}}}
      - {name: is_unverified, description: "A monitor's reading that nobody confirmed, which may be an artefact.", config: {meta: {unit: flag}}}
      - {name: code, description: "The source's own code.", config: {meta: {unit: text}}}
      - {name: origin, description: "The raw table that it came from.", config: {meta: {unit: category}}}
      - {name: row_id, description: "The raw row's id, or its position in the file where the publisher gives none.", config: {meta: {unit: id}}}
      - {name: part, description: "Which value of the raw row it is, where a row holds several.", config: {meta: {unit: ordinal}}}

  - name: treatments
    description: >
      One row per dose, order, or infusion at one rate, of the whole admission. Minutes count from the start of `stay_id`, or from hospital admission where that is NULL.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "The stay that it falls in, or else the admission's next stay, or else its last. NULL in an admission with no stay.", config: {meta: {unit: id}}}
      - {name: ingredient, description: "The generic name in lower case, such as `piperacillin/tazobactam`. `unspecified` where the record tells only the class.", config: {meta: {unit: category}}}
      - {name: class, description: "`antibiotic`, `steroid`, `vasopressor`, `inotrope`, `crystalloid`, `colloid`, `blood_product` or `other_fluid`.", config: {meta: {unit: category}}}
      - {name: route, description: "`intravenous`, `enteral`, `intramuscular`, `subcutaneous`, `sublingual` or `rectal`; any other as the source wrote it, in lower case. NULL if it gives none.", config: {meta: {unit: category}}}
      - {name: dose, description: "The rate of an infusion, or the amount of a dose. NULL where it is unknown.", config: {meta: {unit: see dose_unit}}}
      - {name: dose_unit, description: "The unit of `dose`, such as `mcg/kg/min`, `mL/h`, `mL` or `mg`.", config: {meta: {unit: category}}}
      - {name: is_order, description: "An order, which does not show that the drug was given.", config: {meta: {unit: flag}}}
      - {name: start_minute, description: "When the dose, the order or this rate began.", config: {meta: {unit: minutes}}}
      - {name: end_minute, description: "When it ended. NULL while it runs. It was not known at `known_minute`.", config: {meta: {unit: minutes}}}
      - {name: known_minute, description: "When its start became known.", config: {meta: {unit: minutes}}}
      - {name: hospital_start_minute, description: "`start_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_end_minute, description: "`end_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_known_minute, description: "`known_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: start_at, description: "`start_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: end_at, description: "`end_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: known_at, description: "`known_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: dose_known_minute, description: "When `dose` became known: after `known_minute` if a dose per kilogram waited for a weight.", config: {meta: {unit: minutes}}}
      - {name: precision_minutes, description: "1, or 1440 where the source gives only a date.", config: {meta: {unit: minutes}}}
      - {name: name, description: "What the source called it.", config: {meta: {unit: text}}}
      - {name: origin, description: "The raw table that it came from.", config: {meta: {unit: category}}}
      - {name: row_id, description: "The raw row's id, or its position in the file where the publisher gives none.", config: {meta: {unit: id}}}

  - name: locations
    description: >
      One row per period that a patient spent in one unit. Minutes count from the start of `stay_id`, or from hospital admission where that is NULL.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "The stay that it falls in, or else the admission's next stay, or else its last. NULL in an admission with no stay.", config: {meta: {unit: id}}}
      - {name: location_number, description: "1 for the admission's first period, and so on. Periods never overlap, and the record may leave gaps between them.", config: {meta: {unit: ordinal}}}
      - {name: setting, description: "`ed` (the emergency room), `ward`, `step_down`, `icu` or `theatre`.", config: {meta: {unit: category}}}
      - {name: care_unit, description: "The source's name of the unit.", config: {meta: {unit: category}}}
      - {name: start_minute, description: "Arrival in the unit.", config: {meta: {unit: minutes}}}
      - {name: end_minute, description: "When the patient left it. NULL while they are there.", config: {meta: {unit: minutes}}}
      - {name: hospital_start_minute, description: "`start_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_end_minute, description: "`end_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: start_at, description: "`start_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: end_at, description: "`end_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: admitted_at, description: "Hospital admission, as in `encounters`.", config: {meta: {unit: timestamp}}}
