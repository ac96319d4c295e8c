-- A mistyped or blank choice would silently make every stay negative.
with judged as (
    select
        definition,
        case method
            when 'clinical'
                then
                    antibiotic_route in ('any', 'intravenous')
                    and antibiotic_hours >= 0
                    and sofa_points >= 0
                    and onset in ('later', 'earlier', 'organ_failure', 'none')
                    and (culture = 'none' or (
                        culture in ('any', 'any_or_screen', 'blood')
                        and pairs_with in ('first', 'every')
                        and hours_culture_to_antibiotic + hours_antibiotic_to_culture is not null
                    ))
                    and (organ_failure = 'first_day' or (
                        organ_failure in ('threshold', 'rise', 'rise_within_24h', 'sofa2')
                        and hours_before + hours_after is not null
                    ))
            when 'codes' then definition in (select definition from {{ ref('all_sepsis_codes') }})
            else method in ('angus', 'cdc_ase', 'reported')
        end as is_complete
    from {{ ref('all_sepsis_definitions') }}
)

select definition
from judged
group by definition
having count(*) > 1 or definition is null or not bool_and(coalesce(is_complete, false))
