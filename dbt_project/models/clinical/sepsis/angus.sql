-- Severe sepsis by discharge codes (Angus 2001, as implemented by Iwashyna 2014): an infection with an
-- organ dysfunction or ventilation, or an explicit code. NULL for a stay with no diagnosis code.
with codes as (
    select * from {{ ref('stay_codes') }} where code_system != 'history'
),

meanings as (
    select used.code_system, used.code, ranges.criterion
    from (select distinct code_system, code from codes) as used
    inner join {{ ref('angus_codes') }} as ranges on {{ in_code_range('used', 'ranges') }}
),

criteria as (
    select
        codes.stay_key,
        max(codes.code_system in ('icd9', 'icd10')) as is_coded
        {%- for criterion in ['infection', 'organ_dysfunction', 'explicit'] %},
            coalesce(max(meanings.criterion = '{{ criterion }}'), false) as has_{{ criterion }}
        {%- endfor %}
    from codes
    left join meanings on codes.code_system = meanings.code_system and codes.code = meanings.code
    group by codes.stay_key
)

select
    stays.stay_key,
    case
        when criteria.is_coded then criteria.has_explicit or (criteria.has_infection and criteria.has_organ_dysfunction)
    end as is_angus
from {{ ref('core_stays') }} as stays
left join criteria on stays.stay_key = criteria.stay_key
