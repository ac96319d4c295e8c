{# The stages of acute kidney injury (KDIGO 2012), and the urine flows that SOFA-2 shares with them. #}
{% macro kidney_definitions() %}
    -- The baselines are the lowest creatinine of the 2 and the 7 days up to the latest draw. A window counts back from
    -- now, and the draw may be an hour old or have come late. So longer ones are tried first, if their low is in time.
    {% for days, windows in {2: [3600, 2940, 2880], 7: [10140, 10080]}.items() %}
        {% for minutes in windows %}
            min(creatinine__lowest_and_when) over last_{{ minutes }}m as aki__low_{{ minutes }};
        {% endfor %}
        case
            {%- for minutes in windows %}
            when 4194304 - (aki__low_{{ minutes }} & 8388607) >= creatinine__latest_minute - {{ days * 1440 }}
                then (aki__low_{{ minutes }} >> 23) / 1e4
            {%- endfor %}
        end as aki__baseline_{{ days }}d;
    {% endfor %}
    -- Rounding keeps the thresholds of a laboratory that reports in umol/L, where the rise is 26.5.
    round(creatinine__latest_value - aki__baseline_2d, 2) as aki__rise;
    round(creatinine__latest_value / aki__baseline_7d, 3) as aki__ratio;
    -- One creatinine alone shows neither an injury nor its absence.
    case
        when aki__ratio >= 3 then 3
        when round(creatinine__latest_value, 2) >= 4 and (aki__rise >= 0.3 or aki__ratio >= 1.5) then 3
        when aki__ratio >= 2 then 2
        when aki__rise >= 0.3 or aki__ratio >= 1.5 then 1
        when creatinine__count_169h > 1 then 0
    end as aki__by_creatinine;
    -- A draw keeps its stage while it holds, though its baseline may have left the window.
    {{ sepsismart.carried('aki__by_creatinine', 'hours_2940m', by='creatinine__latest_minute') }} as aki__of_last_draw;
    case when creatinine__holds then aki__of_last_draw end as aki_stage_creatinine;

    -- An entry's urine gathered since the entry before. A gap of over 4 hours that is also over twice the usual one is
    -- a lapse in the charting, which leaves the flow unknown. Irrigant that has not come back can make a sum negative.
    greatest(4, 2 * cast(urine_hours__sum_24h - urine_hours__max_24h as double) / nullif(urine_hours__count_24h - 1, 0))
        as urine__longest_gap;
    {% for hours in [6, 12, 24] %}
        case
            when round(urine_hours__sum_{{ hours }}h, 2) >= {{ hours }} and urine_hours__max_{{ hours }}h <= urine__longest_gap then case
                when urine_output__sum_{{ hours }}h = 0 then 0
                when urine_output__sum_{{ hours }}h > 0
                    then round(cast(urine_output__sum_{{ hours }}h as double) / weight__value / urine_hours__sum_{{ hours }}h, 4)
            end
        end as urine__flow_{{ hours }}h;
    {% endfor %}
    case
        when urine__flow_24h < 0.3 or urine__flow_12h = 0 then 3
        when urine__flow_12h < 0.5 then 2
        when urine__flow_6h < 0.5 then 1
        when coalesce(urine__flow_6h, urine__flow_12h) is not null then 0
    end as aki_stage_urine;

    -- Three days span the longest gap between two sessions of intermittent dialysis.
    rrt__max_72h > 0 as aki__on_dialysis;
    case when aki__on_dialysis then 3 else greatest(aki_stage_creatinine, aki_stage_urine) end as aki_stage;

    creatinine__latest_value as aki__creatinine;
    -- When the fact behind each stage happened.
    case when aki_stage_creatinine > 0 then creatinine__latest_minute end as aki__creatinine_minute;
    case when aki_stage_urine > 0 then coalesce(urine_output__latest_of_hour >> 41, minute) end as aki__urine_minute;
    min(rrt__first_on) over last_60m as aki__dialysis_of_hour;
    case when aki__on_dialysis then coalesce(aki__dialysis_of_hour, minute - 60) end as aki__dialysis_minute;
{% endmacro %}
