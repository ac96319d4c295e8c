{% macro sofa2_components() %}
    {{ return(['brain', 'respiration', 'cardiovascular', 'liver', 'kidney', 'hemostasis']) }}
{% endmacro %}


{# SOFA-2 (Ranzani 2025): each system's worst points of the last 24 hours. An unmeasured one keeps its last value. #}
{% macro sofa2_definitions() %}
    -- An assessment is void from the start of sedation until 12 hours after it. The last one before then stands.
    min(sedation__first_on) over last_720m as sofa2__sedated_since;
    case
        when sofa2__sedated_since <= greatest(gcs__latest_of_hour, gcs_motor__latest_of_hour) >> 41 then null
        -- Where the whole scale cannot be assessed, the motor response stands for it.
        when gcs_untestable__max_1h = 1 or gcs__min_1h is null
            then case when gcs_motor__min_1h <= 2 then 4 else cast(6 - gcs_motor__min_1h as integer) end
        when gcs__min_1h <= 5 then 4
        when gcs__min_1h <= 8 then 3
        when gcs__min_1h <= 12 then 2
        when gcs__min_1h <= 14 then 1
        else 0
    end as sofa2__brain_of_hour;
    max(sofa2__brain_of_hour) over hours_1440m as sofa2__brain_of_day;
    {{ sepsismart.carried('sofa2__brain_of_hour', 'hours_so_far') }} as sofa2__brain_before;
    greatest(
        coalesce(sofa2__brain_of_day, sofa2__brain_before, case when sofa2__sedated_since is not null then 0 end),
        case when delirium_drug__max_24h > 0 then 1 end
    ) as sofa2_brain;

    coalesce(ventilation__value = 1 or high_flow__value = 1, false) as sofa2__is_supported;
    -- The oxygen is a charted FiO2 of the last 4 hours, or else 20% and 4% for each litre a minute through a cannula.
    not sofa2__is_supported and oxygen_flow__latest_value <= 6
    and oxygen_flow__latest_minute > coalesce(fio2__latest_minute, -2000000) as sofa2__is_by_cannula;
    case when sofa2__is_by_cannula then oxygen_flow__latest_minute else fio2__latest_minute end as sofa2__oxygen_minute;
    case when sofa2__is_by_cannula then greatest(21, 20 + 4 * oxygen_flow__latest_value) else fio2__latest_value end
        as sofa2__fio2;
    coalesce(pf_ratio__min_1h, case
        when (pao2__latest_of_hour >> 41) - sofa2__oxygen_minute between 0 and 240
            then round(100 * pao2__max_1h / sofa2__fio2, 4)
    end) as sofa2__pf_ratio;
    -- The hour's best saturation is taken, so that a dip of less than an hour is ignored.
    case
        when spo2__max_1h < 98 and (spo2__latest_of_hour >> 41) - sofa2__oxygen_minute between 0 and 240
            then round(100 * spo2__max_1h / sofa2__fio2, 4)
    end as sofa2__sf_ratio;
    least(pf_ratio_ventilated__min_1h, case when high_flow__value = 1 then sofa2__pf_ratio end) as sofa2__pf_supported;
    case
        when sofa2__pf_supported <= 75 then 4
        when sofa2__pf_supported <= 150 then 3
        when sofa2__pf_ratio <= 225 then 2
        when sofa2__pf_ratio <= 300 then 1
        when sofa2__pf_ratio > 300 then 0
    end as sofa2__by_gas;
    case
        when sofa2__sf_ratio <= 120 and sofa2__is_supported then 4
        when sofa2__sf_ratio <= 200 and sofa2__is_supported then 3
        when sofa2__sf_ratio <= 250 then 2
        when sofa2__sf_ratio <= 300 then 1
        when sofa2__sf_ratio > 300 then 0
    end as sofa2__by_saturation;
    coalesce(max(sofa2__by_gas) over hours_1440m, max(sofa2__by_saturation) over hours_1440m) as sofa2__lungs_of_day;
    {{ sepsismart.carried('coalesce(sofa2__by_gas, sofa2__by_saturation)', 'hours_so_far') }} as sofa2__lungs_before;
    -- Ratios stop when the oxygen does, which is a recovery. So the last one is kept only while support goes on.
    case
        when ecmo__max_24h > 0 then 4
        else coalesce(sofa2__lungs_of_day, case when sofa2__is_supported then sofa2__lungs_before end)
    end as sofa2_respiration;

    max(pressor__points) over hours_1440m as sofa2__by_drugs;
    case
        when mechanical_support__max_24h > 0 then 4
        when sofa2__by_drugs is not null then sofa2__by_drugs
        when map__min_24h < 70 then 1
        when map__min_24h >= 70 then 0
    end as sofa2_cardiovascular;

    -- A result is carried forward from the day before admission on.
    {% for concept, extreme in {'bilirubin': 'max', 'creatinine': 'max', 'platelets': 'min'}.items() %}
        coalesce({{ concept }}__{{ extreme }}_24h, case
            when {{ concept }}__latest_minute >= least(minute, 0) - 1440 then {{ concept }}__latest_value
        end) as sofa2__{{ concept }};
    {% endfor %}
    case
        when sofa2__bilirubin > 12 then 4
        when sofa2__bilirubin > 6 then 3
        when sofa2__bilirubin > 3 then 2
        when sofa2__bilirubin > 1.2 then 1
        when sofa2__bilirubin <= 1.2 then 0
    end as sofa2_liver;
    case
        when sofa2__platelets <= 50 then 4
        when sofa2__platelets <= 80 then 3
        when sofa2__platelets <= 100 then 2
        when sofa2__platelets <= 150 then 1
        when sofa2__platelets > 150 then 0
    end as sofa2_hemostasis;

    -- The urine's bands are KDIGO's.
    max(aki_stage_urine) over hours_1440m as sofa2__by_urine;
    case
        when aki__on_dialysis then 4
        -- The criteria for dialysis are met, though none is given.
        when
            (sofa2__creatinine > 1.2 or min(urine__flow_6h) over hours_1440m < 0.3)
            and (potassium__max_24h >= 6 or (ph__min_24h <= 7.2 and bicarbonate__min_24h <= 12))
            then 4
    end as sofa2__by_dialysis;
    greatest(sofa2__by_dialysis, case
        when sofa2__creatinine > 3.5 then 3
        when sofa2__creatinine > 2 then 2
        when sofa2__creatinine > 1.2 then 1
        when sofa2__creatinine <= 1.2 then 0
    end) as sofa2__kidney_by_blood;
    greatest(sofa2__kidney_by_blood, sofa2__by_urine) as sofa2_kidney;

    coalesce(sofa2_{{ sepsismart.sofa2_components() | join(', 0) + coalesce(sofa2_') }}, 0) as sofa2;
{% endmacro %}
