{{ config(meta={'increment': 'confirmed'}) }}

{% set as_of = var('as_of', none) %}
{% do refuse_as_of_without_calendar(ref('timelines')) if as_of %}

-- Each encounter with no discharge, and the minute that its record runs to. Where its source has a calendar, that is
-- the time of the extract: `as_of`, or the source's latest observation. A record that was by then silent for a
-- week has lost its discharge, and ends at its own latest observation, as does one with no calendar.
with extracts as (
    select
        records.*,
        {% if as_of %}
            horizons.horizon as extract_minute
        {% else %}
            max(records.last_minute + records.minutes_to_calendar) over (partition by records.source)
            - records.minutes_to_calendar as extract_minute
        {% endif %}
    from {{ ref('record_ends') }} as records
    {% if as_of %}
        inner join ({{ horizons() }}) as horizons on records.source = horizons.source
    {% endif %}
)

select
    encounter_key,
    case
        when extract_minute <= greatest(last_minute, latest_start_minute) + 7 * 1440 then extract_minute
        else last_minute
    end as end_minute
from extracts
where encounter_key in (select encounter_key from {{ ref('core_encounters') }} where discharge_minute is null)
