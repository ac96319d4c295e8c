{{ config(materialized=long_view()) }}

{% set definitions = rows_of('select definition from ' ~ ref('all_sepsis_definitions') ~ ' order by definition') %}

-- An antibiotic or a culture is stored once, and listed under every definition.
select
    evidence.source,
    evidence.stay_id,
    coalesce(evidence.definition, definitions.definition) as definition,
    evidence.kind,
    evidence.event_minute,
    evidence.precision_minutes,
    evidence.item,
    evidence.value,
    evidence.unit,
    evidence.component,
    evidence.points,
    evidence.sofa_hour,
    evidence.origin,
    evidence.row_id,
    evidence.stay_key
from {{ stored('stored_evidence') }} as evidence
left join (
    {% for row in definitions or [{'definition': ''}] %}
        select {{ text_literal(row.definition) }} as definition, true as is_shared
        {{ 'union all' if not loop.last }}
    {% endfor %}
) as definitions on (evidence.definition is null) = definitions.is_shared
