-- One row per stay and definition that rests on diagnosis codes or on the source's word.
with matches as (
    select distinct stay_key, definition from {{ ref('sepsis_diagnoses') }}
),

judged as (
    select
        stays.stay_key,
        definitions.definition,
        definitions.method,
        case when definitions.method = 'reported' then outcomes.reported_onset_minute end as onset_minute,
        case
            when definitions.method = 'reported' then outcomes.reported_sepsis
            when matches.stay_key is not null then true
            when feeds.has_diagnoses then false
        end as is_septic
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('all_sepsis_definitions') }} as definitions on definitions.method not in ('clinical', 'cdc_ase')
    inner join {{ ref('stay_feeds') }} as feeds on stays.stay_key = feeds.stay_key
    inner join {{ ref('core_outcomes') }} as outcomes on stays.stay_key = outcomes.stay_key
    left join matches on stays.stay_key = matches.stay_key and definitions.definition = matches.definition
)

select
    stay_key,
    definition,
    is_septic,
    case
        when method = 'reported' and is_septic is null then 'the source has no label of its own'
        when method = 'reported' then 'as the source reports'
        when is_septic is null then 'the hospital records no diagnosis codes'
        when is_septic then 'the diagnosis codes meet the definition'
        else 'the diagnosis codes do not meet the definition'
    end as reason,
    onset_minute
from judged
