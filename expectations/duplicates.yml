# A table that is loaded twice doubles urine and fluids. Some repeats are natural, such as one
# culture row for each drug tested, but those come in odd numbers as often as in even ones.
format_version: 1
query: |
  with sample as (
      -- A few thousand encounters of each source keep this small at any size.
      select encounter_key from core.stays where is_timed
      group by source, encounter_key, encounter_id
      qualify row_number() over (partition by source order by hash(encounter_id)) <= 3000
  ),
  facts as (
      select source, origin, encounter_key, hash(code, event_minute, known_minute, value) as fact
      from core.observations where part = 1 and value is not null
      union all
      select source, origin, encounter_key, hash(code, start_minute, end_minute, rate, volume)
      from core.intervals where part = 1 and status != 'rejected'
      union all
      select source, origin, encounter_key, hash(stay_key, name, value, value_text, known_minute)
      from core.attributes where part = 1
  ),
  copies as (
      select source, origin, count(*) as copies
      from facts semi join sample using (encounter_key)
      group by source, origin, encounter_key, fact
  )
  select
      source, origin, count(*) as facts,
      avg((copies > 1)::integer) as repeated_share,
      greatest(avg((copies % 2 = 0)::integer), repeated_share - 0.5) as paired_share,
      paired_share - 1 / sqrt(count(*)) as least_paired_share
  from copies
  group by source, origin
  order by source, origin
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: least_paired_share, max_value: 0.3}
    description: No table is loaded twice
    message: >-
      {repeated_share:.0%} of the facts in {origin} appear more than once. Was it loaded twice?
