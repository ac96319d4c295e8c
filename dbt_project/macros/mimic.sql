{# What MIMIC-III and MIMIC-IV record in the same way. `release` is mimic3 or mimic4. #}

{# The release's codes in the bundled seeds and in a user's own. #}
{% macro mimic_codes(release) %}
    select code, concept from ({{ sepsismart.codes_of("(select '" ~ release ~ "' as source)") }}) as codes
{% endmacro %}

{# The laboratory spells out some results that are past its limits. #}
{% macro mimic_limit_as_sign(text) -%}
    replace(replace({{ text }}, 'GREATER THAN ', '>'), 'LESS THAN ', '<')
{%- endmacro %}

{# The birth of anyone over 89 is moved to 300 years before their first admission. #}
{% macro mimic3_age(minute) -%}
    {%- set age = '(cast(' ~ minute ~ ' as double) - patients.birth_minute) / (365.25 * 1440)' -%}
    case when {{ age }} between 290 and 320 then 90 else {{ age }} end
{%- endmacro %}

{# The items that hold all that was given elsewhere, such as in theatre, entered at one minute. #}
{% macro mimic_total_codes() %}
    select distinct items.code
    from (
        select code, label from {{ ref('codes_mimic') }} union all select code, label from {{ ref('codes_mimic4') }}
    ) as items
    inner join {{ ref('mimic_terms') }} as places
        on instr({{ sepsismart.words_of('items.label') }}, concat(' ', places.term, ' ')) > 0
    where places.field = 'elsewhere'
{% endmacro %}

{#
    The code seeds list every antibiotic of the item dictionary. Any other item gets no route,
    so that it does not pass for an unrecognised intravenous drug.
#}
{% macro mimic_input_route(inputs, codes) -%}
    case
        when {{ codes }}.code is null then null
        when {{ inputs }}.rate is null and {{ inputs }}.end_minute = {{ inputs }}.start_minute + 1 then 'iv push'
        else 'iv'
    end
{%- endmacro %}

{% macro mimic_admission_windows(release, hours_before=24) %}
    {{ sepsismart.admission_windows(ref('stg_' ~ release ~ '__admissions'), hours_before) }}
{% endmacro %}

{# Emergency-room results often carry no admission id. The windows never overlap, so no row doubles. #}
{% macro admission_windows(admissions, hours_before) %}
    select
        patient_id,
        encounter_id,
        admit_minute,
        discharge_minute,
        greatest(admit_minute - 60 * {{ hours_before }}, max(coalesce(discharge_minute, 2147483646)) over (
            partition by patient_id order by admit_minute nulls last, encounter_id
            rows between unbounded preceding and 1 preceding
        ) + 1) as from_minute
    from {{ admissions }}
{% endmacro %}

{% macro mimic_in_admission_window(events) -%}
    case when {{ events }}.encounter_id is null then {{ events }}.patient_id end = admission_windows.patient_id
    and {{ events }}.event_minute >= admission_windows.from_minute
    and {{ events }}.event_minute <= coalesce(admission_windows.discharge_minute, 2147483647)
{%- endmacro %}

{# Every volume counts toward the balance, whatever its item. #}
{% macro mimic_input_code(inputs, codes) -%}
    case
        when {{ codes }}.concept not in {{ sepsismart.concepts_where('window_level < 0') }}
            then {{ inputs }}.code
        when {{ codes }}.code is not null and {{ codes }}.concept is null then {{ inputs }}.code
        when lower({{ inputs }}.amount_unit) in ('ml', 'l') or lower({{ inputs }}.rate_unit) like 'ml/%' then 'other_input'
        else {{ inputs }}.code
    end
{%- endmacro %}

{% macro mimic_outcomes(release, followed_days) %}
    with encounters as (
        select
            admissions.encounter_id,
            admissions.discharge_minute,
            admissions.hospital_expire_flag = 1 as died_hospital,
            -- A death in hospital with no time of its own is the discharge.
            coalesce(
                admissions.death_minute,
                case when admissions.hospital_expire_flag = 1 then admissions.discharge_minute end
            ) as timed_death_minute,
            patients.death_day_minute
        from {{ ref('stg_' ~ release ~ '__admissions') }} as admissions
        left join {{ ref('stg_' ~ release ~ '__patients') }} as patients on admissions.patient_id = patients.patient_id
    )

    -- One row for each stay, and one for each admission.
    select
        '{{ release }}' as source,
        records.stay_id,
        records.encounter_id,
        encounters.died_hospital and encounters.timed_death_minute <= records.end_minute as died_icu,
        encounters.died_hospital,
        coalesce(encounters.timed_death_minute, encounters.death_day_minute) as death_minute,
        case when encounters.timed_death_minute is null then 1440 else 1 end as death_precision_minutes,
        encounters.discharge_minute + {{ followed_days }} * 1440 as followed_minute,
        records.origin,
        2 as part
    from (
        select stay_id, encounter_id, end_minute, 'icustays' as origin from {{ ref('stg_' ~ release ~ '__icustays') }}
        union all
        select null, encounter_id, null, 'admissions' from encounters
    ) as records
    left join encounters on records.encounter_id = encounters.encounter_id
{% endmacro %}

{% macro mimic_attributes(release) %}
    with terms as (
        select * from {{ ref('mimic_terms') }}
    ),

    attributes as (
        select
            encounter_id,
            code_system as name,
            code_rank as value,
            code as value_text,
            cast(null as integer) as known_minute,
            'diagnoses_icd' as origin,
            row_id,
            1 as part
        from {{ ref('stg_' ~ release ~ '__diagnoses_icd') }}

        union all

        select encounter_id, code_system || '_procedure', null, code, null, 'procedures_icd', row_id, 1
        from {{ ref('stg_' ~ release ~ '__procedures_icd') }}

        union all

        select
            services.encounter_id,
            'admission_service',
            null,
            coalesce(terms.meaning, 'medical'),
            services.event_minute,
            'services',
            services.row_id,
            1
        from {{ ref('stg_' ~ release ~ '__services') }} as services
        left join terms on terms.field = 'service' and upper(services.service) = terms.term

        {% if release == 'mimic3' %}
            union all

            select encounter_id, 'admission_diagnosis', null, diagnosis, admit_minute, 'admissions', null, 2
            from {{ ref('stg_mimic3__admissions') }}
            where diagnosis is not null
        {% endif %}

        {% for name, field, default, known_minute in [
            ('admission_urgency', 'admission_type', 'emergency', 'admissions.admit_minute'),
            ('admitted_from', 'admission_location', 'other', 'admissions.admit_minute'),
            ('discharged_to', 'discharge_location', 'other', 'null'),
        ] %}
            union all

            select
                admissions.encounter_id,
                '{{ name }}',
                null,
                coalesce(terms.meaning, '{{ default }}'),
                {{ known_minute }},
                'admissions',
                null,
                2
            from {{ ref('stg_' ~ release ~ '__admissions') }} as admissions
            left join terms on terms.field = '{{ field }}' and upper(admissions.{{ field }}) = terms.term
            where admissions.{{ field }} is not null
        {% endfor %}
    )

    select
        '{{ release }}' as source,
        attributes.*
    from attributes
{% endmacro %}
