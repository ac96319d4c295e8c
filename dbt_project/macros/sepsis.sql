{# The rules that several models of clinical/sepsis share. #}

{% macro timelines_with_hours() -%}
    (select * from {{ ref('sepsis_timelines') }} where last_hour is not null)
{%- endmacro %}

{# A row of `definitions` that counts from ICU admission means nothing for a whole admission. #}
{% macro definition_applies(timeline_key) -%}
    (
        {{ timeline_key }} > 0
        or (definitions.suspicion_hours_from_admission is null and definitions.organ_failure is distinct from 'first_day')
    )
{%- endmacro %}

{# Whether a row of `culture_draws` pairs with an antibiotic, under a row of the definitions. Dates pair by day. #}
{% macro culture_pairs_with(antibiotics, definitions) -%}
    {{ antibiotics }}.timeline_key = cultures.timeline_key
    and case {{ definitions }}.culture
        when 'any_or_screen' then true
        when 'any' then cultures.is_screen is not true
        when 'blood' then cultures.is_blood
    end
    and cultures.latest_minute >= {{ antibiotics }}.start_minute - 60 * {{ definitions }}.hours_culture_to_antibiotic
    and cultures.event_minute <= {{ antibiotics }}.latest_minute + 60 * {{ definitions }}.hours_antibiotic_to_culture
{%- endmacro %}

{# Whether an antibiotic starts near enough to its row of `timelines` for a row of `definitions`. #}
{% macro starts_in_timeline(antibiotics) -%}
    coalesce(
        {{ antibiotics }}.latest_minute >= timelines.arrival_minute - 60 * definitions.antibiotic_hours_before_stay, true
    )
    and coalesce(
        {{ antibiotics }}.start_minute <= timelines.end_minute or definitions.suspicion_hours_from_admission is not null,
        true
    )
{%- endmacro %}

{# Shock belongs to an episode from a day before its suspicion to two days after its criteria are met. #}
{% macro shock_belongs_to(episodes) -%}
    {{ episodes }}.timeline_key = shock.timeline_key
    and shock.shock_minute >= {{ episodes }}.suspicion_minute - 1440
    and shock.shock_minute <= greatest({{ episodes }}.suspicion_minute, {{ episodes }}.organ_failure_minute) + 2880
{%- endmacro %}

{% macro onset_setting(minutes_since_admission) -%}
    case when {{ minutes_since_admission }} <= 2880 then 'community' when {{ minutes_since_admission }} > 2880 then 'hospital' end
{%- endmacro %}

{% macro is_low_pressure() -%}
    ((concept = 'sbp' and value < 90) or (concept = 'map' and value < 65))
{%- endmacro %}

{# Joins two steps that each have a row per row of `bundle_starts`. #}
{% macro same_start(one, other) -%}
    {{ one }}.encounter_key = {{ other }}.encounter_key
    and {{ one }}.suspicion_minute = {{ other }}.suspicion_minute
    and {{ one }}.bundle = {{ other }}.bundle
{%- endmacro %}

{# A bundle's verdict and its reason. One element that fails decides, whatever else is unknown. #}
{% macro bundle_verdict(name, elements, exclusions=[]) -%}
    case
        {%- for condition, _ in exclusions %}
            when {{ condition }} then null
        {%- endfor %}
        when true then ({{ elements | map('first') | join(') and (') }})
    end as {{ name }}_met,
    case
        {%- for condition, reason in exclusions %}
            when {{ condition }} then '{{ reason }}'
        {%- endfor %}
        {%- for condition, failure, _ in elements %}
            when not ({{ condition }}) then '{{ failure }}'
        {%- endfor %}
        {%- for condition, _, doubt in elements %}
            when ({{ condition }}) is null then {{ doubt }}
        {%- endfor %}
        else 'every element was met'
    end as {{ name }}_reason
{%- endmacro %}

{% macro unrecorded_dose() -%}
    'the hospital records no doses before admission'
{%- endmacro %}

{% macro unrecognised_drug() -%}
    'an unrecognised intravenous drug may be an antibiotic'
{%- endmacro %}

{# The parts of a score that have points, as in 'liver 2, renal 1'. #}
{% macro failing_organs(scores, parts) -%}
    nullif(concat_ws(
        ', '
        {%- for part in parts %},
            case when {{ scores }}.{{ part }} > 0 then concat('{{ part }} ', {{ scores }}.{{ part }}) end
        {%- endfor %}
    ), '')
{%- endmacro %}
