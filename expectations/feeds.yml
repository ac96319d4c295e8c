# Things that every ICU records, and whether they go silent: for a run of patients, or partway
# through stays. A share is lowered by what chance explains, so that small cohorts pass.
format_version: 1
query: |
  with sentinels (concept, is_routine, quiet_hours) as (
      values
          ('map', true, 12), ('creatinine', true, 40), ('platelets', true, 40),
          ('urine_output', false, 36), ('antibiotic', false, null), ('culture', false, null),
          ('vasopressor', false, null)
  ),
  last_facts as (
      select stay_key, concept, ceil(last_known_minute / 60) as last_hour
      from clinical.stay_concepts semi join sentinels using (concept)
  ),
  adults as (
      select * from core.stays
      where is_timed and problem is null and coalesce(age_years, 18) >= 18
          and end_minute - start_minute >= 12 * 60
  ),
  stays as (
      select
          source, sentinels.*, last_hour, (end_minute - start_minute) / 60 as hours,
          last_hour is not null as is_seen
      from adults cross join sentinels left join last_facts using (stay_key, concept)
  ),
  orders as (
      select
          stay_key, source, site, ordering, count(*) over whole as stays,
          row_number() over (
              whole order by
                  if(ordering = 'admission time', start_minute, null),
                  if(ordering = 'period', period, null),
                  if(ordering = 'patient id', lpad(patient_id, 40, ' '), null),
                  hash(stay_key)
          ) as position
      from adults cross join (values ('admission time'), ('period'), ('patient id')) as _ (ordering)
      window whole as (partition by source, site, ordering)
  ),
  sightings as (
      select source, site, concept, ordering, stays, count(*) as seen, list_sort(list(position)) as positions
      from orders join last_facts using (stay_key)
      where last_hour is not null
      group by all
  ),
  silences as (
      select
          * exclude (positions),
          unnest(positions || [stays + 1]) - unnest([0] || positions) - 1 as run
      from sightings
  ),
  runs as (
      select
          source, site, concept, ordering, run,
          -- Minus log10 of the chance of so long a run, were silent stays spread at random.
          (lgamma(stays + 1) - lgamma(stays - run + 1) - lgamma(stays - seen + 1)
              + lgamma(stays - seen - run + 1) - ln(seen + 1)) / ln(10) as surprise
      from silences
      where run >= 0.02 * stays
  ),
  longest as (
      select * from runs
      qualify row_number() over (partition by source, concept order by surprise desc, site, ordering) = 1
  ),
  shares as (
      select
          source, concept, count(*) as stays,
          avg((not is_seen)::integer) as absent_share,
          -- Where hospitals connect their own systems, many lack one, so only total absence counts.
          case when is_routine and (
              absent_share = 1 or source not in (select source from meta.feeds where scope = 'by_site')
          ) then absent_share - 1.5 / sqrt(count(*)) end as least_absent_share,
          count(*) filter (is_seen and hours > quiet_hours + 12) as long_stays,
          count(*) filter (hours > quiet_hours + 12 and last_hour < hours - quiet_hours) as stopped,
          stopped / nullif(long_stays, 0) - 1.2 / sqrt(nullif(long_stays, 0)) as least_stopped_share,
          quiet_hours
      from stays
      group by source, concept, is_routine, quiet_hours
  )
  select shares.*, site, ordering, run, surprise
  from shares left join longest using (source, concept)
  order by source, concept
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: least_absent_share, max_value: 0.15}
    description: Blood pressure and routine blood tests cover most stays
    message: >-
      {absent_share:.0%} of stays have no {concept} at all, and SOFA counts that as normal.
      Is a file cut short?
  - type: expect_column_values_to_be_between
    kwargs: {column: surprise, max_value: 5}
    description: No feed stops for a run of patients
    message: >-
      {concept} is missing from {run:,.0f} stays in a row at {site}, in order of {ordering}.
      Did its feed stop?
  - type: expect_column_values_to_be_between
    kwargs: {column: least_stopped_share, max_value: 0.3}
    description: No feed stops partway through stays
    message: >-
      {concept} ends over {quiet_hours:.0f} h before discharge in {stopped:,} of {long_stays:,}
      long stays. Did its feed stop?
