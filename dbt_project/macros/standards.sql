{# What the adapters of MEDS and of CLIF work out in the same way. #}

{# An age as people give it, in whole years, from two dates or local times. #}
{% macro whole_years(birth, day) -%}
    year({{ day }}) - year({{ birth }})
    - case when 100 * month({{ day }}) + day({{ day }}) < 100 * month({{ birth }}) + day({{ birth }}) then 1 else 0 end
{%- endmacro %}

{# De-identification moves dates into the 22nd century, and they then tell no period. #}
{% macro period_of(local) -%}
    case when year({{ local }}) < 2100 then cast(year({{ local }}) as string) end
{%- endmacro %}

{# An export keeps why a row could not be used, where that leaves a label in doubt. Any other words may name a patient. #}
{% macro exported_rejection(reason) -%}
    case
        when
            {{ reason }} in {{ sepsismart.untimed_reasons() }}
            or {{ reason }} in {{ sepsismart.unreadable_reasons() }}
            or {{ reason }} in ('ends before it starts', {{ sepsismart.only_noted() }})
            then {{ reason }}
        else {{ sepsismart.rejected_by_source(reason) }}
    end
{%- endmacro %}

{#
    Each admission's outcome. Beside its ids and times, a row of `admissions` has the patient's `death_minute`, the
    `time_zone`, `says_died` (NULL if the discharge does not say), and `is_silence_survival`.
#}
{% macro outcomes_of_admissions(admissions, origin) %}
    with deaths as (
        select
            admissions.*,
            -- A death at the stroke of midnight, on either clock, is a date.
            death_minute % 1440 = 0 or {{ sepsismart.minutes(
                sepsismart.local_time('death_minute', "coalesce(time_zone, 'UTC')")
            ) }} % 1440 = 0 as is_date
        from ({{ admissions }}) as admissions
    ),

    judged as (
        select
            deaths.*,
            case
                when says_died is not null then says_died
                when death_minute <= coalesce(discharge_minute, death_minute) then true
                when discharge_minute is not null and (death_minute is not null or is_silence_survival) then false
            end as died_hospital
        from deaths
    ),

    timed as (
        select
            judged.*,
            died_hospital and is_date is not false and discharge_minute is not null as is_at_discharge
        from judged
    )

    select
        source,
        encounter_id,
        died_hospital,
        case when is_at_discharge then discharge_minute else death_minute end as death_minute,
        case when is_date and is_at_discharge is not true then 1440 else 1 end as death_precision_minutes,
        coalesce(followed_minute, case when died_hospital is not null then discharge_minute end) as followed_minute,
        '{{ origin }}' as origin,
        row_id,
        2 as part
    from timed
{% endmacro %}

{# The rows of an adapter's `other_rows` that come from one raw table. #}
{% macro count_rows(origin, status, reason, rows) %}
    select source, '{{ origin }}' as origin, '{{ status }}' as status, '{{ reason }}' as reason, count(*) as raw_rows
    from {{ rows }}
    group by source
{% endmacro %}

{# The concepts that a row of CLIF's respiratory_support can show, which are the columns of `clif_breathing`. #}
{% macro clif_breathing_concepts() %}
    {{ return([
        'oxygen_device', 'ventilation', 'fio2', 'oxygen_flow', 'peep', 'tidal_volume', 'plateau_pressure',
        'peak_pressure', 'mean_airway_pressure', 'minute_volume', 'pressure_support', 'set_resp_rate',
    ]) }}
{% endmacro %}
