# Limits that any real adult cohort keeps. A rate is tested by its 99.9% Wilson interval, so that
# small cohorts pass.
format_version: 1
query: |
  with flags as (
      select source, 'die in hospital' as what, died_hospital as flag, 0.005 as low, 0.7 as high
      from label_mortality
      union all
      select source, 'die within 30 days', died_30d, 0.005, 0.75 from label_mortality
      union all
      select source, 'meet Sepsis-3', is_septic, 0.005, 0.95 from label_sepsis
      where definition = 'sepsis3'
      union all
      select source, 'have unusable admission or discharge times', problem is not null, 0, 0.05
      from core.stays
      union all
      select source, 'have no age', age_years is null, 0, 0.1 from core.stays
      union all
      select source, 'have no sex', sex is null, 0, 0.1 from core.stays
  ),
  rates as (
      select
          source, what, low, high, count(flag) as stays, avg(flag::integer) as rate,
          (rate + 5.4 / stays) / (1 + 10.8 / stays) as centre,
          3.29 * sqrt(rate * (1 - rate) / stays + 2.7 / stays / stays) / (1 + 10.8 / stays) as margin
      from flags
      group by source, what, low, high
      -- Where most were not followed, those with a known outcome are mostly the dead.
      having stays > count(*) / 2
  )
  select *, greatest(low - (centre + margin), centre - margin - high) as excess
  from rates
  order by source, what
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: excess, max_value: 0}
    description: Deaths, sepsis and missing demographics are as common as in real cohorts
    message: "{rate:.1%} of {stays:,} stays {what}, where {low:.1%} to {high:.0%} is usual."
