{% set kinds = [
    'early_doses', 'early_cultures', 'ward_fluids', 'fluids', 'lactate', 'blood_cultures', 'reports', 'culture_positive'
] %}

-- What each hospital records, as far as cultures and bundles need it. Many chart doses and fluids in the ICU alone,
-- and a stray row elsewhere is no feed.
with sites as (
    select
        encounters.source,
        encounters.site,
        count(distinct encounters.encounter_key) as admissions
        {%- for kind in kinds %},
            count(case when evidence.kind = '{{ kind }}' then 1 end) as with_{{ kind }}
        {%- endfor %}
    from {{ ref('core_encounters') }} as encounters
    left join {{ ref('charting_evidence') }} as evidence on encounters.encounter_key = evidence.encounter_key
    group by encounters.source, encounters.site
)

select
    source,
    site,
    with_early_cultures >= 20 and with_early_doses < 0.05 * with_early_cultures as lacks_early_doses,
    with_ward_fluids > 0.1 * admissions as has_ward_fluids,
    with_fluids > 0 as has_fluids,
    with_lactate > 0 as has_lactate,
    with_blood_cultures > 0 as has_blood_cultures,
    -- False where only growth is charted, and NULL where no result is reported at all.
    case when with_reports > 0 then true when with_culture_positive > 0 then false end as has_specimens
from sites
