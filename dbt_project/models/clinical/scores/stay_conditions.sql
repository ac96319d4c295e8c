-- One row per stay and chronic condition, by the codes of Quan 2005 or by the stated history.
-- A stay with codes, but none that is a condition, has one row with no condition.
with codes as (
    select * from {{ ref('stay_codes') }} where code_system in ('icd9', 'icd10', 'history')
),

meanings as (
    select used.code_system, used.code, ranges.condition
    from (select distinct code_system, code from codes) as used
    inner join {{ ref('condition_codes') }} as ranges on {{ in_code_range('used', 'ranges') }}

    union all

    select 'history', condition, condition from {{ ref('conditions') }}
)

select
    codes.stay_key,
    meanings.condition,
    min(codes.is_principal) as is_principal_only
from codes
left join meanings on codes.code_system = meanings.code_system and codes.code = meanings.code
group by codes.stay_key, meanings.condition
