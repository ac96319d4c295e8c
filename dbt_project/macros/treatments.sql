{# The concepts that turn the flag `vasopressor` on, as a list of literals. #}
{% macro vasopressors() -%}
    ('norepinephrine', 'epinephrine', 'dopamine', 'phenylephrine', 'vasopressin', 'other_vasopressor')
{%- endmacro %}

{# The flag `vasopressor` follows its drugs, so a source's own flag is kept as one more of them. #}
{% macro recorded_concept(concept) -%}
    case when {{ concept }} = 'vasopressor' then 'other_vasopressor' else {{ concept }} end
{%- endmacro %}

{#
    A day's urine from rows of urine_hours, scaled to 24 hours. It is NULL unless the charting covers 18 of them.
    A gap of over 4 hours that is also over twice the usual one is a lapse in the charting, and its excess is not covered.
    Bladder irrigant that has not yet come back can make the sum negative, which tells nothing.
#}
{% macro daily_urine(volume, hours, frame='') -%}
    {%- set total = 'sum(' ~ volume ~ ') ' ~ frame %}
    {%- set longest = 'max(' ~ hours ~ ') ' ~ frame %}
    {%- set others = '(sum(' ~ hours ~ ') ' ~ frame ~ ' - ' ~ longest ~ ')' %}
    {%- set usual = 'cast(' ~ others ~ ' as double) / nullif(count(' ~ hours ~ ') ' ~ frame ~ ' - 1, 0)' %}
    {%- set covered = '(' ~ others ~ ' + least(' ~ longest ~ ', greatest(4, 2 * ' ~ usual ~ ')))' -%}
    cast(
        case when {{ covered }} >= 18 and {{ total }} >= 0 then cast({{ total }} as double) * 24 / {{ covered }} end
        as decimal(18, 4)
    )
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
        select stay_key, concept, event_minute, known_minute, value, {{ valid_minutes }} as valid_minutes
        from {{ ref('stay_observations') }}
        where {{ sepsismart.in_shard() }} and concept = '{{ setting }}'

        union all

        select stay_key, 'ventilation', event_minute, known_minute, value, 480
        from {{ ref('ventilation_facts') }}
        where {{ sepsismart.in_shard() }}
    ) as settings
{% endmacro %}

{# Joins readings to the rows of breathing_support that hold at their time, as their `clock` sees them. #}
{% macro with_support(readings) -%}
    {{ readings }}.stay_key = support.stay_key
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

{# Whether a row of `cultures` pairs with an antibiotic, under a row of the definitions. Dates pair by day. #}
{% macro culture_pairs_with(antibiotics, definitions) -%}
    {{ antibiotics }}.stay_key = cultures.stay_key
    and case {{ definitions }}.culture
        when 'any_or_screen' then true
        when 'any' then cultures.is_screen is not true
        when 'blood' then cultures.is_blood
    end
    and cultures.latest_minute >= {{ antibiotics }}.start_minute - 60 * {{ definitions }}.hours_culture_to_antibiotic
    and cultures.event_minute <= {{ antibiotics }}.latest_minute + 60 * {{ definitions }}.hours_antibiotic_to_culture
{%- endmacro %}

{# Whether an antibiotic starts near enough to its row of `stays` for a row of `definitions`. #}
{% macro starts_in_stay(antibiotics) -%}
    coalesce({{ antibiotics }}.latest_minute >= -60 * definitions.antibiotic_hours_before_stay, true)
    and coalesce(
        {{ antibiotics }}.start_minute <= stays.end_minute - stays.start_minute
        or definitions.suspicion_hours_from_admission is not null,
        true
    )
{%- endmacro %}
