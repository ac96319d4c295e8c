{{ config(enabled=adapter_enabled('mimic4')) }}

select
    'mimic4' as source,
    'patients' as origin,
    'kept' as status,
    'gives age, sex and date of death' as reason,
    count(*) as raw_rows
from {{ ref('stg_mimic4__patients') }}

union all

select 'mimic4', 'd_labitems', 'kept', 'names a laboratory test', count(*)
from {{ source('mimic4', 'd_labitems') }}

union all

select 'mimic4', 'pharmacy', 'kept', 'tells whether an order is only as needed', count(*)
from {{ ref('stg_mimic4__pharmacy') }}

union all

select
    'mimic4',
    'emar',
    'unmapped',
    'no dose of an order only as needed',
    count(*) - (select count(*) from {{ ref('stg_mimic4__as_needed_doses') }})
from {{ source('mimic4', 'emar') }}

{% for reason, condition in [
    ('repeats the discharge', 'is_discharge'),
    ('an emergency visit with no admission', 'not is_discharge and encounter_id is null'),
] %}
    union all

    select 'mimic4', 'transfers', 'unmapped', '{{ reason }}', count(*)
    from {{ ref('stg_mimic4__transfers') }}
    where {{ condition }}
{% endfor %}
