# Each table's times against the stays' own. A table in another time zone, or with other date
# shifts, lies displaced as a whole. Shares are lowered by what chance explains.
format_version: 1
query: |
  with stays as (
      select * from (
          select * from core.stays
          where is_timed and problem is null and end_minute is not null
          qualify count(*) over (partition by encounter_key) = 1
      )
      -- A sample shows a displaced table as well, and keeps this small at any size.
      qualify row_number() over (partition by source order by hash(stay_id)) <= 3000
  ),
  facts as (
      select encounter_key, origin, concept, event_minute, known_minute, precision_minutes
      from core.observations where value is not null
      union all
      select encounter_key, origin, concept, start_minute, known_minute, precision_minutes
      from core.intervals where status != 'rejected'
  ),
  timed as (
      select
          source, origin, stay_key, family,
          concept in ('map', 'heart_rate', 'urine_output') as is_bedside,
          (event_minute::double - start_minute) / 60 as hour,
          (event_minute::double - end_minute) / 60 as past_discharge,
          if(precision_minutes = 1, (known_minute::double - event_minute) / 60, null) as entry_hours
      from facts join stays using (encounter_key) join seeds.concepts using (concept)
  ),
  spans as (
      select
          source, origin,
          min(hour) filter (is_bedside) as first_hour,
          max(past_discharge) filter (is_bedside) as last_hour,
          -- Charts begin a little after admission and end a few hours before discharge.
          abs(first_hour - last_hour) < 10
              and (least(first_hour, last_hour) > 0.5 or (first_hour < -1 and last_hour < -4)) as is_shifted,
          not bool_or(hour > -72 and past_discharge < 72) as is_apart,
          avg(entry_hours) filter (is_bedside) as entry_hours
      from timed
      group by source, origin, stay_key
  ),
  tables as (
      select
          source, origin, count(*) as stays,
          avg(is_shifted::integer) as shifted_share,
          shifted_share - 1.5 / sqrt(nullif(count(is_shifted), 0)) as least_shifted_share,
          median((first_hour + last_hour) / 2) filter (is_shifted) as shift_hours,
          avg(is_apart::integer) as apart_share,
          apart_share - 1.5 / sqrt(count(*)) as least_apart_share,
          if(count(entry_hours) >= 5, median(entry_hours), null) as entry_hours
      from spans
      group by source, origin
  ),
  -- Blood is drawn most often around ICU admission. Count draws in each six-hour window.
  draws as (
      select source, origin, floor(hour)::integer as hour, count(distinct stay_key) as draws
      from timed
      where family in ('chemistry', 'blood_count', 'blood_gas') and abs(timed.hour) < 75
      group by all
  ),
  windows as (
      select source, origin, centre, sum(draws) filter (hour between centre - 3 and centre + 2) as draws,
          sum(draws) filter (hour < 0) as before_admission
      from draws cross join range(-72, 73) as _ (centre)
      group by source, origin, centre
  ),
  peaks as (
      select
          source, origin, max(draws) as most, arg_max(centre, (draws, -abs(centre))) filter (draws > 0) as peak_hour,
          -- A table that starts at admission has only half of that window.
          coalesce(max(draws) filter (centre = 0), 0) * if(max(before_admission) is null, 2, 1) as expected,
          case when most > 1.25 * expected and abs(peak_hour) >= 3
              then (most - expected) / sqrt(most + expected) end as peak_z
      from windows join tables using (source, origin)
      group by source, origin
      -- In a grid that starts at admission, the vital signs beside the tests vouch for the clock.
      having max(before_admission) is not null or max(shifted_share) is null
  )
  select * from tables left join peaks using (source, origin) order by source, origin
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: least_shifted_share, max_value: 0.25}
    description: Bedside charts begin and end with their stay
    message: >-
      {origin} lies about {shift_hours:+.0f} h from the stay in {shifted_share:.0%} of stays.
      Is it on another clock or time zone?
  - type: expect_column_values_to_be_between
    kwargs: {column: peak_z, max_value: 3}
    description: Blood tests peak around ICU admission
    message: >-
      Blood tests in {origin} peak {peak_hour:+.0f} h from ICU admission, and should peak at it.
      Is it on another clock or time zone?
  - type: expect_column_values_to_be_between
    kwargs: {column: least_apart_share, max_value: 0.4}
    description: Each table has facts near its stays
    message: >-
      {origin} has nothing within three days of the stay in {apart_share:.0%} of the stays that it
      covers. Are its dates shifted?
  - type: expect_column_values_to_be_between
    kwargs: {column: entry_hours, max_value: 3}
    description: Bedside charts are entered within hours
    message: >-
      Bedside values in {origin} are typically entered {entry_hours:.1f} h after they are taken.
      Are its two times on different clocks?
