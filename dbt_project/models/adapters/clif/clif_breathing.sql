{{ config(enabled=adapter_enabled('clif'), materialized=read_anew()) }}

{% set unventilated = "('high flow nc', 'face mask', 'trach collar', 'nasal cannula', 'room air')" %}

with charted as (
    select
        support.*,
        lower(case when lower(device_category) = 'other' then device_name else device_category end) as device
    from {{ source('clif', 'respiratory_support') }} as support
)

select
    source,
    row_id,
    hospitalization_id,
    recorded_dttm,
    known_dttm,
    nullif(device, 'off the ventilator') as oxygen_device,
    -- Elsewhere "no device" is charted for ventilated patients too, but CLIF's room air is off the ventilator.
    case
        when device in ('room air', 'off the ventilator') then 0
        when device is not null then null
        when lower(mode_category) not in ('blow by', 'other') or device_name = 'on a ventilator' then 1
    end as ventilation,
    fio2_set as fio2,
    lpm_set as oxygen_flow,
    -- A setting that lingers beside a mask would pass for ventilation.
    {%- for concept, setting in [
        ('peep', 'peep_set'),
        ('tidal_volume', 'coalesce(tidal_volume_obs, tidal_volume_set)'),
        ('plateau_pressure', 'plateau_pressure_obs'),
        ('peak_pressure', 'peak_inspiratory_pressure_obs'),
        ('mean_airway_pressure', 'mean_airway_pressure_obs'),
        ('minute_volume', 'minute_vent_obs'),
        ('pressure_support', 'pressure_support_set'),
        ('set_resp_rate', 'resp_rate_set'),
    ] %}
        case when coalesce(device, '') not in {{ unventilated }} then {{ setting }} end
            as {{ concept }}{{ ',' if not loop.last }}
    {%- endfor %}
from charted
