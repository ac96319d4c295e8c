# A wrong unit puts values outside the plausible range, where they are rejected, or moves the
# middle of those that stay inside it. Encounters are counted, so that no long stay decides.
format_version: 1
query: |
  with typical (concept, low, high) as (
      -- Where the median of any adult cohort lies. Each range excludes the concept's other unit.
      values
          ('albumin', 1.5, 5.5), ('bilirubin', 0.15, 5), ('bun', 8, 80), ('calcium', 6, 12),
          ('creatinine', 0.4, 6), ('fibrinogen', 90, 900), ('glucose', 60, 400),
          ('heart_rate', 50, 140), ('height', 140, 195), ('hematocrit', 18, 55),
          ('hemoglobin', 7.5, 17), ('lactate', 0.5, 8), ('magnesium', 1.3, 3.5), ('map', 50, 120),
          ('paco2', 20, 70), ('pao2', 40, 400), ('phosphate', 1.8, 8), ('platelets', 40, 500),
          ('resp_rate', 8, 40), ('spo2', 85, 100), ('temperature', 34.5, 39), ('wbc', 2, 35),
          ('weight', 40, 130)
  ),
  encounters as (
      select
          encounter_key, concept, avg(value) as value,
          count(*) filter (reason like '% the plausible range' or reason = 'unknown unit') as rejected,
          count(value) as kept
      from core.observations
      group by encounter_key, concept
  ),
  groups as (
      select
          source, site, concept, unit, typical.low, typical.high,
          count(*) as encounters,
          count(*) filter (rejected > kept) as mostly_rejected,
          count(value) as measured,
          median(value) as median,
          greatest(count(*) filter (value < typical.low), count(*) filter (value > typical.high)) as atypical,
          -- A stray slip is no unit: it takes three encounters, and more than chance allows.
          (mostly_rejected - 2 - sqrt(mostly_rejected) / 2) / count(*) as rejected_share,
          -- A sign test of the median against the range, as a z score.
          (2 * atypical - measured) / sqrt(nullif(measured, 0)) as median_z
      from encounters
      join core.encounters as sites using (encounter_key)
      join seeds.concepts using (concept)
      left join typical using (concept)
      where kind = 'measurement' and rejected + kept > 0
      group by grouping sets (
          (source, concept, unit, typical.low, typical.high),
          (source, site, concept, unit, typical.low, typical.high)
      )
  )
  -- A hospital is named only for what its source as a whole does not show.
  -- The site of only a few patients may be text that someone typed, so it stays unnamed.
  select *, case
      when site is null then ''
      when encounters < 10 then ' at a small hospital'
      else ' at hospital ' || site
  end as place from groups
  qualify site is null or not bool_or(site is null and (rejected_share > 0.1 or median_z > 3))
      over (partition by source, concept)
  order by source, concept, site
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: rejected_share, max_value: 0.1}
    description: Values are in their stated unit
    message: >-
      {concept}{place} is out of range, or in an unknown unit, in {mostly_rejected:,} of
      {encounters:,} encounters, and those values are dropped. Check that it is in {unit}.
  - type: expect_column_values_to_be_between
    kwargs: {column: median_z, max_value: 3}
    description: Medians are those of adult patients
    message: >-
      {concept}{place} has a median of {median:.3g} {unit}, where {low:g} to {high:g} is usual.
      Check its unit.
