{{ config(enabled=adapter_enabled('omop'), materialized='table') }}

{% set ends = {
    'drug_exposure': 'drug_exposure_end', 'procedure_occurrence': 'procedure_end',
    'device_exposure': 'device_exposure_end',
} %}

with given as (
    {% for table, time in ends.items() %}
        select
            source, '{{ table }}' as origin, row_id, encounter_id, code, name, is_infusion, minute, precision_minutes,
            time_zone, rejection,
            {{ omop_minute(time) }} as end_minute,
            {{ time }}_datetime is null as has_only_end_date,
            {% if table == 'drug_exposure' %}
                drug_type_concept_id, route_concept_id, route_source_value, nullif(quantity, 0) as quantity,
                dose_unit_source_value as unit
            {% else %}
                null, null, null, null, null
            {% endif %}
        from {{ omop_facts(table, 0, 'codes.icd is null') }} as facts
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- Beside a timed start, an end that is only a date is the start on the same day, and otherwise the end of its day.
ended as (
    select
        given.*,
        case
            when given.end_minute is null then case when given.origin != 'device_exposure' then given.minute end
            when given.precision_minutes > 1 or not ({{ is_midnight('given.end_minute') }}) then given.end_minute
            when given.minute - given.end_minute between 0 and 1439 then given.minute
            when given.has_only_end_date then given.end_minute + 1440
            else given.end_minute
        end as last_minute,
        -- A row of no stated type is a dose if it has a time of day.
        given.origin = 'drug_exposure' and coalesce(types.meaning = 'order', given.precision_minutes > 1) as is_order,
        types.meaning as drug_type,
        regexp_extract(lower(given.unit), '/ *(min|minute|h|hr|hour) *$', 1) != '' as is_rate
    from given
    {{ join_omop_term('types', 'drug_type', 'given.drug_type_concept_id') }}
),

-- The CDM has no rate. An infusion's is its quantity over its time.
rated as (
    select
        ended.*,
        is_infusion and not is_order and not is_rate and precision_minutes = 1 and last_minute > minute + 1 as is_spread
    from ended
)

select
    rated.source,
    encounter_id,
    rated.code,
    case when origin = 'drug_exposure' then rated.name end as name,
    rated.name as label,
    minute as start_minute,
    last_minute as end_minute,
    precision_minutes,
    case when is_rate then quantity when is_spread then quantity / (last_minute - minute) end as rate,
    case when is_rate then unit when is_spread then unit || '/min' end as rate_unit,
    case when is_rate is not true then quantity end as amount,
    case when is_rate is not true then unit end as amount_unit,
    -- A source's "IV push" tells more than the concept "Intravenous".
    case
        when spelled.kind = 'intravenous' then route_source_value
        else coalesce(routes.meaning, route_source_value, other_routes.name)
    end as route,
    is_order,
    origin,
    row_id,
    coalesce(rejection, case when drug_type = 'history' then 'a drug that was only listed or reported' end) as rejection
from rated
{{ join_omop_term('routes', 'route', 'rated.route_concept_id') }}
{{ join_omop_concept('other_routes', 'rated', 'route_concept_id') }}
left join {{ ref('routes') }} as spelled on lower(trim(rated.route_source_value)) = spelled.route
