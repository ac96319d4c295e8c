{# The features that are no statistic of one concept. statistics.sql explains the form, and named_features.csv describes them. #}

{% macro admission_definitions() %}
    timeline__age_years as age_years;
    timeline__is_male as is_male;
    -- The circumstances of an ICU admission are not known before it.
    {% for feature in [
        'hours_in_hospital_before_icu', 'earlier_icu_stays', 'is_elective', 'is_surgical', 'in_surgical_unit',
    ] %}
        case when minute >= 0 then timeline__{{ feature }} end as {{ feature }};
    {% endfor %}

    case when timeline__first_hour is not null and minute >= 0 then minute / 60 end as hours_in_icu;
    case when timeline__has_admit_minute and timeline__admit_minute <= least(minute, 0) then hospital_minute / 60 end
        as hours_in_hospital;
    case when in_icu then row_number() over hourly end as hours_recorded;
{% endmacro %}


{% macro vasopressor_definitions(feeds) %}
    {% for flag, drugs in {'vasopressor': sepsismart.vasopressor_drugs(), 'sedation': sepsismart.sedative_drugs()}.items() %}
        -- The flag is on for exactly as long as one of its drugs is.
        case when {{ drugs | join('__value > 0 or ') }}__value > 0 then 1 end as {{ flag }}__value;
        {{ drugs | join('__may_run or ') }}__may_run as {{ flag }}__may_run;
    {% endfor %}
    -- A vasopressor with no name or no dose may be any of them.
    other_vasopressor__may_run or noted_cardiovascular__may_run as infusions__in_doubt;
    {% for feed in feeds if feed != 'infusions' %}
        false as {{ feed }}__in_doubt;
    {% endfor %}
{% endmacro %}


{# SOFA of the worst values of the last 24 hours. scores.sql has the thresholds. #}
{% macro sofa_definitions() %}
    {% for concept, extreme in sepsismart.sofa_extremes().items() %}
        {{ concept }}__{{ extreme }}_24h as worst__{{ concept }};
    {% endfor %}
    -- Daily urine thresholds need a day of observation.
    case when minute >= 1440 then {{ sepsismart.daily_urine(
        'urine_output__sum_24h', 'urine_hours__sum_24h', 'urine_hours__max_24h', 'urine_hours__count_24h'
    ) }} end as worst__daily_urine;

    {% for part, points in sepsismart.sofa_points('worst__').items() %}
        {{ points }} as sofa_{{ '_' if part.startswith('renal') }}{{ part }};
        -- A part that goes unmeasured keeps its last points for two more days: they are the last digit of this number.
        max(10 * (minute + 10000000) + sofa_{{ '_' if part.startswith('renal') }}{{ part }}) over hours_2940m % 10
            as carried__{{ part }};
    {% endfor %}
    greatest(sofa__renal_by_creatinine, sofa__renal_by_urine) as sofa_renal;
    coalesce(sofa_{{ sepsismart.sofa_components() | join(', 0) + coalesce(sofa_') }}, 0) as sofa;

    -- A rise is measured on the carried parts, or the gap between two tests would be a recovery, and the second test a rise.
    greatest(carried__renal_by_creatinine, carried__renal_by_urine) as carried__renal;
    coalesce(carried__{{ sepsismart.sofa_components() | join(', 0) + coalesce(carried__') }}, 0) as carried__sofa;
    carried__sofa - min(carried__sofa) over hours_1440m as sofa_change_24h;
{% endmacro %}


{# From the latest known values. An unmeasured part counts as 0, and with no vital sign at all there is no score. #}
{% macro bedside_definitions() %}
    coalesce(heart_rate_last, resp_rate_last, sbp_last, spo2_last, temperature_last) is not null as has__vital_sign;

    -- Royal College of Physicians 2017, with SpO2 scale 1. Any GCS below 15 stands for new confusion or worse.
    case when has__vital_sign then
        case
            when resp_rate_last <= 8 then 3 when resp_rate_last <= 11 then 1
            when resp_rate_last >= 25 then 3 when resp_rate_last >= 21 then 2 else 0
        end
        + case when spo2_last <= 91 then 3 when spo2_last <= 93 then 2 when spo2_last <= 95 then 1 else 0 end
        + case
            when fio2_last > 21 or oxygen_flow_last > 0 or oxygen_device__value > 0 or ventilation__value = 1 then 2
            else 0
        end
        + case
            when sbp_last <= 90 or sbp_last >= 220 then 3 when sbp_last <= 100 then 2 when sbp_last <= 110 then 1 else 0
        end
        + case
            when heart_rate_last <= 40 or heart_rate_last > 130 then 3 when heart_rate_last > 110 then 2
            when heart_rate_last <= 50 or heart_rate_last > 90 then 1 else 0
        end
        + case when gcs_last < 15 then 3 else 0 end
        + case
            when temperature_last <= 35 then 3 when temperature_last > 39 then 2
            when temperature_last <= 36 or temperature_last > 38 then 1 else 0
        end
    end as news2;
    case when has__vital_sign then {{ sepsismart.qsofa('resp_rate_last', 'sbp_last', 'gcs_last') }} end as qsofa;
    case when has__vital_sign then {{ sepsismart.sirs('last', 'last') }} end as sirs;
    {% for score in ['news2', 'sirs'] %}
        avg({{ score }}) over hours_360m as {{ score }}_mean_6h;
        avg({{ score }}) over hours_1440m as {{ score }}_mean_24h;
    {% endfor %}

    -- Subbe 2001. Where nobody charts AVPU, the GCS stands for it: 14 or 15 alert, 9 to 13 voice, 4 to 8 pain.
    case when has__vital_sign then
        case when sbp_last <= 70 then 3 when sbp_last <= 80 or sbp_last >= 200 then 2 when sbp_last <= 100 then 1 else 0 end
        + case
            when heart_rate_last >= 130 then 3 when heart_rate_last <= 40 or heart_rate_last > 110 then 2
            when heart_rate_last <= 50 or heart_rate_last > 100 then 1 else 0
        end
        + case
            when resp_rate_last >= 30 then 3 when resp_rate_last < 9 or resp_rate_last > 20 then 2
            when resp_rate_last >= 15 then 1 else 0
        end
        + case when temperature_last < 35 or temperature_last >= 38.5 then 2 else 0 end
        + coalesce(avpu_last, case when gcs_last <= 3 then 3 when gcs_last <= 8 then 2 when gcs_last <= 13 then 1 else 0 end)
    end as mews;

    10000 * weight_last / (height_last * height_last) as body_mass_index;
    heart_rate_last / sbp_last as shock_index;
    sbp_last - dbp_last as pulse_pressure;
    100 * spo2_last / fio2_last as sf_ratio;
    bun_last / creatinine_last as bun_creatinine_ratio;
{% endmacro %}


{# How much is being measured says how worried the staff are. Each concept counts once an hour. #}
{% macro attention_definitions(group, concepts) %}
    0 {%- for concept in concepts %} + cast({{ concept }}__max_1h is not null as integer){% endfor %} as {{ group }}__in_hour;
    sum({{ group }}__in_hour) over hours_360m as {{ group }}_count_6h;
    sum({{ group }}__in_hour) over hours_1440m as {{ group }}_count_24h;
    case when in_icu then avg({{ group }}__in_hour) over hours_so_far end as {{ group }}_per_hour;
{% endmacro %}
