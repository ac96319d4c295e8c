{# Vasopressors as one dose, and as SOFA-2 grades them. #}
{% macro circulation_definitions() %}
    -- Goradia 2020, with vasopressin in units/min. It is NULL while any of the five runs at an unknown dose, or may.
    case when not infusions__in_doubt then round(
        cast(norepinephrine_last as double) + epinephrine_last
        + phenylephrine_last / 10e0 + dopamine_last / 100e0 + 2.5e0 * vasopressin_last,
        4
    ) end as norepinephrine_equivalent;

    -- A drug counts once its infusion has run for an hour. One at an unknown dose earns the fewest points that it can.
    {% for group, drugs in {
        'catecholamine': ['norepinephrine', 'epinephrine'],
        'dopamine': ['dopamine'],
        'other': ['phenylephrine', 'vasopressin', 'dobutamine', 'other_inotrope'],
    }.items() %}
        coalesce({{ drugs | join('__value, 0) + coalesce(') }}__value, 0) as pressor__{{ group }}_now;
        min(least({{ drugs | join('__first_on, ') }}__first_on, null)) over last_120m as pressor__{{ group }}_since;
        coalesce(
            case when pressor__{{ group }}_now > 0 then minute else greatest({{ drugs | join('__latest_minute, ') }}__latest_minute, null) end
            - pressor__{{ group }}_since >= 60,
            false
        ) as pressor__{{ group }}_counts;
        pressor__{{ group }}_counts and pressor__{{ group }}_now > 0 as pressor__{{ group }}_runs;
    {% endfor %}
    max(greatest(norepinephrine__highest, epinephrine__highest)) over last_120m as pressor__catecholamine_peak;

    greatest(
        case when pressor__catecholamine_counts then {{ sepsismart.catecholamine_points('pressor__catecholamine_peak') }} end,
        case when pressor__catecholamine_runs then least(
            4,
            {{ sepsismart.catecholamine_points('round(pressor__catecholamine_now, 4)') }}
            + cast(pressor__dopamine_runs or pressor__other_runs as integer)
        ) end,
        case
            when not pressor__dopamine_counts then null
            when pressor__catecholamine_counts or pressor__other_counts or dopamine__max_2h <= 20 then 2
            when dopamine__max_2h <= 40 then 3
            else 4
        end,
        -- A drug that only a note names may be one of the others, so it is never a second drug.
        case when pressor__other_counts or other_vasopressor__max_1h > 0 or noted_cardiovascular__max_1h > 0 then 2 end
    ) as pressor__points;
{% endmacro %}


{% macro catecholamine_points(dose) -%}
    case when {{ dose }} > 0.4 then 4 when {{ dose }} > 0.2 then 3 else 2 end
{%- endmacro %}
