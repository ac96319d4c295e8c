{{ config(materialized='sharded') }}

-- NEWS2 (Royal College of Physicians 2017, SpO2 scale 1), qSOFA and SIRS, from the latest known values.
-- An unmeasured part counts as 0; with no vital sign at all there is no score.
select
    stay_key,
    hour,
    case when resp_rate_last <= 8 then 3 when resp_rate_last <= 11 then 1 when resp_rate_last >= 25 then 3
        when resp_rate_last >= 21 then 2 else 0
    end
    + case when spo2_last <= 91 then 3 when spo2_last <= 93 then 2 when spo2_last <= 95 then 1 else 0 end
    + case
        when fio2_last > 21 or oxygen_flow_last > 0 or oxygen_device_last > 0 or ventilation_last = 1 then 2
        else 0
    end
    + case
        when sbp_last <= 90 or sbp_last >= 220 then 3 when sbp_last <= 100 then 2 when sbp_last <= 110 then 1
        else 0
    end
    + case
        when heart_rate_last <= 40 or heart_rate_last > 130 then 3 when heart_rate_last > 110 then 2
        when heart_rate_last <= 50 or heart_rate_last > 90 then 1 else 0
    end
    -- Any GCS below 15 stands for new confusion or worse.
    + case when gcs_last < 15 then 3 else 0 end
    + case
        when temperature_last <= 35 then 3 when temperature_last > 39 then 2
        when temperature_last <= 36 or temperature_last > 38 then 1 else 0
    end as news2,
    {{ qsofa('resp_rate_last', 'sbp_last', 'gcs_last') }} as qsofa,
    {{ sirs('last', 'last') }} as sirs
from {{ ref('features_hourly') }}
where {{ in_shard() }} and coalesce(heart_rate_last, resp_rate_last, sbp_last, spo2_last, temperature_last) is not null
