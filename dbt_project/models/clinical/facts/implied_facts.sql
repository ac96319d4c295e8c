{{ config(materialized='ephemeral') }}

{% set sedatives = sedative_drugs() %}

-- The flags that follow from another concept's value. "No device" shows nothing: it is charted on a ventilator too.
{% for model in ['charted_facts', 'treatment_facts'] %}
    select
        encounter_key,
        case concept
            when 'oxygen_device' then 'noninvasive_ventilation'
            when 'code_status' then 'comfort_care'
            else 'sedation'
        end as concept,
        event_minute,
        known_minute,
        {{ exact("case when concept in ('oxygen_device', 'code_status') and value != 2 then 0 else 1 end") }} as value
    from {{ ref(model) }}
    where
        concept = 'code_status'
        or (
            value > 0
            and concept in (
                'oxygen_device',
                '{{ sedatives | join("', '") }}'
            )
        )
    {{ 'union all' if not loop.last }}
{% endfor %}
