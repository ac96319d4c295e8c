{# The concepts that turn the flag `vasopressor` on. #}
{% macro vasopressor_drugs() %}
    {{ return(['norepinephrine', 'epinephrine', 'dopamine', 'phenylephrine', 'vasopressin', 'other_vasopressor']) }}
{% endmacro %}

{% macro vasopressors() -%}
    ('{{ sepsismart.vasopressor_drugs() | join("', '") }}')
{%- endmacro %}

{# The concepts that turn the flag `sedation` on. #}
{% macro sedative_drugs() %}
    {{ return(['propofol', 'midazolam', 'dexmedetomidine', 'fentanyl', 'other_sedative']) }}
{% endmacro %}

{# The flags `vasopressor` and `sedation` follow their drugs, so a source's own flag is kept as one more of them. #}
{% macro recorded_concept(concept) -%}
    case {{ concept }} when 'vasopressor' then 'other_vasopressor' when 'sedation' then 'other_sedative' else {{ concept }} end
{%- endmacro %}

{#
    The evidence of ventilation, which holds for 8 hours, and one more setting, which holds for `valid_minutes`.
    Each has a row for every 8-hour block that it reaches: joining on blocks keeps the cost in step with the stay's length.
#}
{% macro breathing_support(setting, valid_minutes) %}
    select
        settings.*,
        {{ sepsismart.each_integer(
            'cast(floor(event_minute / 480.0) as integer)', 'cast(floor((event_minute + valid_minutes) / 480.0) as integer)'
        ) }} as block
    from (
        select encounter_key, concept, event_minute, known_minute, value, {{ valid_minutes }} as valid_minutes
        from {{ ref('charted_facts') }}
        where concept = '{{ setting }}'

        union all

        select encounter_key, 'ventilation', event_minute, known_minute, value, 480
        from {{ ref('ventilation_facts') }}
    ) as settings
{% endmacro %}

{# Joins readings to the rows of breathing_support that hold at their time, as their `clock` sees them. #}
{% macro with_support(readings) -%}
    {{ readings }}.encounter_key = support.encounter_key
    and cast(floor({{ readings }}.event_minute / 480.0) as integer) = support.block
    and {{ readings }}.event_minute between support.event_minute and support.event_minute + support.valid_minutes
    and ({{ readings }}.clock = 'event' or support.known_minute <= {{ readings }}.known_minute)
{%- endmacro %}

{% macro latest_support(concept) -%}
    max_by(
        support.value,
        case when support.concept = '{{ concept }}' then cast(support.event_minute as bigint) * 1000 + support.value end
    )
{%- endmacro %}

{# The concepts whose facts are made from their observations by a model of their own. #}
{% macro recomputed_concepts() -%}
    ('temperature', 'gcs', 'gcs_verbal', 'ventilation')
{%- endmacro %}

{# The concepts that are not plain measurements, or that other facts are made from. #}
{% macro input_concepts() -%}
    {{ sepsismart.concepts_where(
        "kind != 'measurement' or family in ('neurology', 'respiratory') or concept in ('temperature', 'pao2')"
    ) }}
{%- endmacro %}

{# The copies of one volume that was stored several times. The first entered comes first. #}
{% macro copies_of_a_volume() -%}
    (partition by encounter_key, concept, code, item, event_minute, value order by known_minute, row_id)
{%- endmacro %}

{# The facts of ventilation, less those from an hour before a mask is charted to 4 hours after. #}
{% macro invasive_ventilation(facts) -%}
    select signs.encounter_key, signs.event_minute
    from {{ facts }} as signs
    left join (
        select distinct encounter_key, hour
        from (
            select
                encounter_key,
                {{ sepsismart.each_integer(sepsismart.hour_of('event_minute - 60'), sepsismart.hour_of('event_minute + 240')) }} as hour
            from {{ facts }} as devices
            where (concept = 'oxygen_device' and value = 2) or (concept = 'noninvasive_ventilation' and value = 1)
        ) as hours
    ) as masks on signs.encounter_key = masks.encounter_key and {{ sepsismart.hour_of('signs.event_minute') }} = masks.hour
    where signs.concept = 'ventilation' and signs.value > 0 and masks.hour is null
{%- endmacro %}
