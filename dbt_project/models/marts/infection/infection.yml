models:
  - name: cultures
    description: >
      One row per specimen and organism, or per specimen that grew nothing. Minutes count from the start of `stay_id`, or from hospital admission where that is NULL.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "The stay that it falls in, or else the admission's next stay, or else its last. NULL in an admission with no stay.", config: {meta: {unit: id}}}
      - {name: specimen_id, description: "The laboratory's id of the specimen, or else one made of its name and time. It is unique within the encounter.", config: {meta: {unit: id}}}
      - {name: specimen, description: "`blood`, `urine`, `respiratory`, `csf`, `abdominal`, `stool`, `joint`, `wound`, `catheter`, `swab` (of no named place) or `other`.", config: {meta: {unit: category}}}
      - {name: is_screen, description: "A swab for carriage, or another specimen that looks for no acute infection.", config: {meta: {unit: flag}}}
      - {name: is_positive, description: "Whether anything grew. NULL if no result is recorded.", config: {meta: {unit: flag}}}
      - {name: organism, description: "Its name in lower case, with common spellings made one, such as `escherichia coli`. NULL if none was found or named.", config: {meta: {unit: category}}}
      - {name: organism_group, description: "`gram_positive`, `gram_negative`, `fungus`, `mycobacterium`, `virus` or `mixed`. NULL if the name does not tell.", config: {meta: {unit: category}}}
      - {name: is_likely_contaminant, description: "A skin organism in a single specimen, mixed flora, or a yeast that colonises. NULL for a screen, and with no organism.", config: {meta: {unit: flag}}}
      - {name: event_minute, description: "When the specimen was taken.", config: {meta: {unit: minutes}}}
      - {name: known_minute, description: "When this result was reported. NULL if the source does not say.", config: {meta: {unit: minutes}}}
      - {name: hospital_event_minute, description: "`event_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_known_minute, description: "`known_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: event_at, description: "`event_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: known_at, description: "`known_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: precision_minutes, description: "1, or 1440 where the source gives only a date.", config: {meta: {unit: minutes}}}
      - {name: specimen_name, description: "What the source called the specimen.", config: {meta: {unit: text}}}
      - {name: organism_name, description: "What the source called the organism.", config: {meta: {unit: text}}}
      - {name: origin, description: "The raw table that it came from.", config: {meta: {unit: category}}}
      - {name: row_id, description: "The first of its raw rows.", config: {meta: {unit: id}}}

  - name: susceptibilities
    description: >
      One row per specimen, organism and drug tested. Minutes count from the start of `stay_id`, or from hospital admission where that is NULL.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "The stay that it falls in, or else the admission's next stay, or else its last. NULL in an admission with no stay.", config: {meta: {unit: id}}}
      - {name: specimen_id, description: "The laboratory's id of the specimen, or else one made of its name and time. It is unique within the encounter.", config: {meta: {unit: id}}}
      - {name: specimen, description: "`blood`, `urine`, `respiratory`, `csf`, `abdominal`, `stool`, `joint`, `wound`, `catheter`, `swab` (of no named place) or `other`.", config: {meta: {unit: category}}}
      - {name: is_screen, description: "A swab for carriage, or another specimen that looks for no acute infection.", config: {meta: {unit: flag}}}
      - {name: organism, description: "Its name in lower case, with common spellings made one, such as `escherichia coli`.", config: {meta: {unit: category}}}
      - {name: antibiotic, description: "The drug tested, named as `treatments.ingredient` is.", config: {meta: {unit: category}}}
      - {name: interpretation, description: "`S` (susceptible), `I` (intermediate) or `R` (resistant). NULL for any other result.", config: {meta: {unit: category}}}
      - {name: event_minute, description: "When the specimen was taken.", config: {meta: {unit: minutes}}}
      - {name: known_minute, description: "When this result was reported. NULL if the source does not say.", config: {meta: {unit: minutes}}}
      - {name: hospital_event_minute, description: "`event_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: hospital_known_minute, description: "`known_minute`, counted from hospital admission.", config: {meta: {unit: minutes}}}
      - {name: event_at, description: "`event_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: known_at, description: "`known_minute` on the hospital's own clock. NULL where the source has no calendar.", config: {meta: {unit: timestamp}}}
      - {name: origin, description: "The raw table that it came from.", config: {meta: {unit: category}}}
      - {name: row_id, description: "The first of its raw rows.", config: {meta: {unit: id}}}

  - name: sepsis_microbiology
    description: >
      One row per row of `sepsis_episodes`, with what grew from 48 hours before its suspicion to 48 hours after.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "As in `sepsis_episodes`.", config: {meta: {unit: id}}}
      - {name: definition, description: "{{ doc('definition') }}", config: {meta: {unit: category}}}
      - {name: episode_number, description: "As in `sepsis_episodes`.", config: {meta: {unit: ordinal}}}
      - {name: infection_site, description: "The likely site: `respiratory`, `urinary`, `abdominal`, `skin_soft_tissue`, `bone_joint`, `nervous_system`, `catheter`, `endocarditis`, or `bloodstream` if only the blood tells.", config: {meta: {unit: category}}}
      - {name: site_evidence, description: "`culture`, or else `diagnosis code`.", config: {meta: {unit: category}}}
      - {name: organism, description: "The likeliest pathogen: one in the blood, or else that of the site.", config: {meta: {unit: category}}}
      - {name: has_bacteraemia, description: "Whether the blood grew a bacterium that is no likely contaminant. NULL with no blood culture, or no result of one.", config: {meta: {unit: flag}}}
      - {name: first_antibiotics, description: "The drugs that ran at the suspicion, or began by 6 hours after the first new one.", config: {meta: {unit: text}}}
      - {name: is_covered, description: "Whether one of them acts on each pathogen. NULL if none grew, or if that cannot be told.", config: {meta: {unit: flag}}}
      - {name: reason, description: "Why `is_covered` is what it is.", config: {meta: {unit: text}}}

  - name: sepsis_bundle
    description: >
      One row per row of `sepsis_episodes`, with the care that followed its suspicion. Delays count from the suspicion.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "As in `sepsis_episodes`.", config: {meta: {unit: id}}}
      - {name: definition, description: "{{ doc('definition') }}", config: {meta: {unit: category}}}
      - {name: episode_number, description: "As in `sepsis_episodes`.", config: {meta: {unit: ordinal}}}
      - {name: setting, description: "Where the patient was at the onset.", config: {meta: {unit: category}}}
      - {name: first_antibiotic, description: "The first antibiotic at or after the suspicion.", config: {meta: {unit: category}}}
      - {name: minutes_to_antibiotic, description: "The delay to that drug. NULL where the record cannot tell.", config: {meta: {unit: minutes}}}
      - {name: antibiotic_reason, description: "Why `minutes_to_antibiotic` is NULL.", config: {meta: {unit: text}}}
      - {name: antibiotic_is_order, description: "The time is that of an order, since no dose of it is recorded within 6 hours.", config: {meta: {unit: flag}}}
      - {name: was_on_antibiotics, description: "An antibiotic ran or was given in the 24 hours before the suspicion.", config: {meta: {unit: flag}}}
      - {name: culture_before_antibiotic, description: "A culture was taken by the time of the first antibiotic, and at most 48 hours before the suspicion. NULL if the order is unknown.", config: {meta: {unit: flag}}}
      - {name: blood_culture_before_antibiotic, description: "The same, for a blood culture.", config: {meta: {unit: flag}}}
      - {name: lactate, description: "The first lactate: the highest of the 6 hours up to the suspicion, or else the next within 6 hours.", config: {meta: {unit: mmol/L}}}
      - {name: minutes_to_lactate, description: "When it was drawn. It is negative before the suspicion.", config: {meta: {unit: minutes}}}
      - {name: lactate_repeated, description: "Whether it was measured again by 6 hours after the suspicion. NULL unless it was above 2 mmol/L.", config: {meta: {unit: flag}}}
      - {name: needs_fluids, description: "Hypotension, a new vasopressor or a first lactate of 4 mmol/L, from 6 hours before the suspicion to 1 hour after. NULL with none of them and no blood pressure.", config: {meta: {unit: flag}}}
      - {name: crystalloid_ml, description: "Crystalloid given faster than 125 mL/h, from 6 hours before the suspicion to 3 hours after. NULL where fluids are not charted.", config: {meta: {unit: mL}}}
      - {name: crystalloid_ml_per_kg, description: "The same, by the nearest recorded weight.", config: {meta: {unit: mL/kg}}}
      - {name: fluids_met, description: "Whether that reached 30 mL/kg. NULL unless `needs_fluids`.", config: {meta: {unit: flag}}}
      - {name: needs_vasopressor, description: "Hypotension in the hour after 30 mL/kg was reached. NULL if that was due and not reached, or no pressure was recorded then.", config: {meta: {unit: flag}}}
      - {name: minutes_to_vasopressor, description: "The delay to the first vasopressor within 24 hours; 0 if one was running.", config: {meta: {unit: minutes}}}
      - {name: hour1_met, description: "Whether the Surviving Sepsis hour-1 bundle was met. NULL if no element failed and one cannot be told.", config: {meta: {unit: flag}}}
      - {name: hour1_reason, description: "The first element that failed, or else the first that cannot be told.", config: {meta: {unit: text}}}
      - {name: minutes_to_sep1_zero, description: "The delay to SEP-1's own time zero. NULL if the record shows none within 24 hours.", config: {meta: {unit: minutes}}}
      - {name: sep1_approx_met, description: "An approximation of SEP-1 from structured data, which is not the reportable measure. NULL if the episode is excluded, or it cannot be told.", config: {meta: {unit: flag}}}
      - {name: sep1_approx_reason, description: "The exclusion, or as `hour1_reason`.", config: {meta: {unit: text}}}
