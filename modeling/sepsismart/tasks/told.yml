# Silence is a negative only where the outcome would have been recorded. A rule applies to an outcome
# whose query reads one of its `tables` and, if it has `words`, names one of them. Its condition says
# whether the outcome can be told for `part`, a stay or else an encounter. $words are the query's
# columns and strings. Any other table must have some row of the part's source.
rules:
  - tables: [treatments, measurements, features_hourly, features_window]
    # The hospital records the feed of each concept, ingredient and class that is named.
    condition: |
      (part.source, part.site) not in (
          select (source, site) from clinical.site_feeds
          where not is_recorded and feed in (
              select feed
              from seeds.concepts
              left join main.ingredient_map using (concept)
              cross join unnest($words) as words (word)
              where word in (concept, concept || '_last', concept || '_max', concept || '_sum')
                  or ingredient ilike word or class ilike word
          )
      )

  - tables: [treatments]
    condition: |
      (part.source, part.site) in (
          select (source, site) from clinical.site_feeds
          where is_recorded and feed in ('infusions', 'medications', 'fluids')
      )

  - tables: [measurements]
    # What has no feed has been measured in the admission: a kidney that nobody tested is not known to be well.
    condition: |
      not exists (
          from seeds.concepts
          where list_contains($words, concept) and feed is null and (part.source, part.encounter_id, concept) not in (
              select (source, encounter_id, concept) from marts.measurements where list_contains($words, concept)
          )
      )

  - tables: [label_sepsis, sepsis_evidence]
    # Each definition that is named has a verdict, and the time or the shock that is asked for.
    condition: |
      (part.source, part.stay_id) in (
          select (source, stay_id) from (
              select
                  *,
                  list_contains($words, definition) as is_named,
                  is_septic is not null
                  and not (is_septic and onset_minute is null and list_contains($words, 'onset_minute'))
                  and not (is_septic and has_shock is null and list_has_any($words, ['has_shock', 'shock_minute']))
                      as is_told
              from marts.label_sepsis
          )
          group by source, stay_id
          having coalesce(bool_and(is_told) filter (is_named), bool_or(is_told))
      )

  - tables: [sepsis_episodes, label_encounter_sepsis, sepsis_bundle, sepsis_microbiology]
    condition: |
      (part.source, part.encounter_id) in (
          select (source, encounter_id) from marts.label_encounter_sepsis
          group by source, encounter_id
          having coalesce(
              bool_and(is_septic is not null) filter (list_contains($words, definition)), bool_or(is_septic is not null)
          )
      )

  - tables: [cultures, susceptibilities]
    condition: |
      (part.source, part.site) in (select (source, site) from clinical.site_feeds where is_recorded and feed = 'cultures')

  - tables: [label_aki]
    condition: (part.source, part.stay_id) in (select (source, stay_id) from {table} where stage is not null)

  - tables: [label_coagulopathy]
    words: [has_sic, sic, sic_onset_minute]
    condition: (part.source, part.stay_id) in (select (source, stay_id) from {table} where has_sic is not null)

  - tables: [label_coagulopathy]
    words: [has_overt_dic, dic, dic_at_least, dic_onset_minute]
    condition: (part.source, part.stay_id) in (select (source, stay_id) from {table} where has_overt_dic is not null)

  - tables: [cohort_sepsis3, cohort_sepsis_coded, cohort_at_risk]
    condition: |
      (part.source, part.stay_id) in (
          select (source, stay_id) from marts.label_sepsis
          where is_septic is not null and (source, definition) in (select (source, definition) from {table})
      )

  - tables: [encounters]
    words: [death_minute]
    condition: |
      part.is_open or (part.source, part.encounter_id) in (
          select (source, encounter_id) from marts.encounters where death_minute is not null or not died_hospital
      )

  - tables: [encounters]
    words: [died_hospital]
    condition: |
      (part.source, part.encounter_id) in (
          select (source, encounter_id) from marts.encounters
          qualify died_hospital is not null
              and avg((died_hospital is not null)::integer) filter (not is_open) over (partition by source) >= 0.9
      )

  - tables: [label_mortality]
    words: [death_minute, dead_by_minute]
    condition: |
      part.is_open or (part.source, part.stay_id) in (
          select (source, stay_id) from marts.label_mortality where death_minute is not null or not died_hospital
      )

  - tables: [label_mortality]
    words: [died_icu, died_hospital, died_28d, died_30d]
    # As in the bundled sets: a source that follows fewer than 90% of those who left knows mostly the deaths.
    condition: |
      (part.source, part.stay_id) in (
          select (source, stay_id)
          from marts.label_mortality inner join marts.stays using (source, stay_id)
          qualify {word} is not null
              and avg(({word} is not null)::integer) filter (icu_discharge_minute is not null) over (partition by source) >= 0.9
      )
