-- Severe sepsis by discharge codes (Angus 2001): an infection with an organ dysfunction or ventilation,
-- or else an explicit code. One row per code behind a stay that meets the definition.
with codes as (
    select * from {{ ref('stay_codes') }}
),

meanings as (
    select used.code_system, used.code, ranges.criterion
    from (select distinct code_system, code from codes) as used
    inner join {{ ref('angus_codes') }} as ranges on {{ in_code_range('used', 'ranges') }}
),

matches as (
    select
        codes.*
        {%- for criterion in ['infection', 'organ_dysfunction', 'explicit'] %},
            max(meanings.criterion = '{{ criterion }}') over (partition by codes.stay_key) as has_{{ criterion }}
        {%- endfor %}
    from codes
    inner join meanings on codes.code_system = meanings.code_system and codes.code = meanings.code
)

select distinct stay_key, code, origin, row_id
from matches
where has_explicit or (has_infection and has_organ_dysfunction)
