{{ config(enabled=adapter_enabled('eicu'), materialized='table') }}

-- One row per code in each distinct list of diagnosis codes. A list mixes ICD-9 and ICD-10.
with lists as (
    select distinct codes from {{ ref('stg_eicu__diagnosis') }} where codes is not null
),

positions as (
    select codes, {{ each_integer(1, "length(codes) - length(replace(codes, ',', '')) + 1") }} as place
    from lists
),

listed as (
    select codes, upper(trim(split_part(codes, ',', place))) as code, min(place) as place
    from positions
    group by 1, 2
)

select
    codes,
    code,
    -- ICD-9 has digits, V, or E with three digits before the dot, where ICD-10's E has two.
    case when regexp_extract(code, '^([0-9]|V|E[0-9]{3})', 1) != '' then 'icd9' else 'icd10' end as code_system,
    least(place, 2) as part
from listed
