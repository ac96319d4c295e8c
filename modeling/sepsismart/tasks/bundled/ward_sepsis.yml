format_version: 1
description: the onset of sepsis within 12 hours, in a patient outside the ICU
cohort: select source, encounter_id from encounters where age_years >= 18
predict:
  when: |
    select source, encounter_id, minute
    from (
        select source, encounter_id, unnest(range(240, least(discharge_minute, 28 * 1440), 240)) as minute
        from encounters
    ) as times
    where not exists (
        from locations
        where source = times.source and encounter_id = times.encounter_id and setting in ('icu', 'theatre')
            and start_minute <= times.minute and coalesce(end_minute > times.minute, true)
    )
outcome:
  event: select source, encounter_id, onset_minute as minute from sepsis_episodes where definition = 'sepsis3_rise'
  within: 12h
