{{ config(materialized='by_source') }}

-- One row per interval that we could not read, and feed that it may belong to. While it lasts, silence in that feed
-- is no zero. A drug that nothing recognises counts only if it may have been intravenous, as most that matter are.
-- Where there is no route, a rate, a volume or a dose in grams shows that.
with unrecognised as (
    select
        intervals.*,
        lower(amount_unit) in ('ml', 'l', 'cc') or lower(rate_unit) like 'ml/%' as has_volume,
        lower(amount_unit) = 'g' or mass_unit like 'g%' as is_in_grams
    from {{ ref('matched_intervals') }} as intervals
    where not is_recognised and refusal is null and encounter_key is not null and start_minute is not null
)

{% for feed, condition in [
    ('medications', 'true'), ('infusions', 'has_rate and not is_order'), ('fluids', 'has_volume and not is_order'),
] %}
    select
        source,
        encounter_key,
        '{{ feed }}' as feed,
        true as is_unrecognised,
        coalesce(name, code, '(no name)') as name,
        start_minute,
        greatest(start_minute, last_minute) + case when last_minute is not null then rest_of_day end as end_minute,
        start_known_minute as known_minute,
        precision_minutes,
        origin,
        row_id
    from unrecognised
    where
        {{ condition }}
        and (
            route_kind = 'intravenous'
            or (route is null and name is not null and (has_rate or has_volume or is_in_grams))
        )

    union all
{% endfor %}

select
    intervals.source,
    intervals.encounter_key,
    concepts.feed,
    false,
    intervals.code,
    intervals.start_minute,
    case when intervals.end_minute is not null then greatest(intervals.start_minute, intervals.end_minute) end,
    -- A volume with no rate is known only at its end.
    greatest(
        intervals.known_minute,
        case
            when concepts.kind = 'amount' and instr(coalesce(intervals.raw_unit, ''), '/') = 0 then intervals.end_minute
        end
    ),
    intervals.precision_minutes,
    intervals.origin,
    intervals.row_id
from {{ ref('core_intervals') }} as intervals
inner join {{ ref('all_concepts') }} as concepts on intervals.concept = concepts.concept
where
    concepts.feed is not null
    and concepts.window_level >= 0
    -- An order that stops before it starts was cancelled. What was given cannot have been.
    and (
        intervals.reason in {{ unreadable_reasons() }}
        or (intervals.reason = 'ends before it starts' and not intervals.is_order)
    )
