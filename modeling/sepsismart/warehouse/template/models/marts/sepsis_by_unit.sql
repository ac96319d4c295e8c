-- A mart of your own, on top of the package's. One row per source and care unit.
select
    stays.source,
    stays.care_unit,
    count(*) as stays,
    count(case when labels.is_septic then 1 end) as septic_stays
from {{ ref('sepsismart', 'stays') }} as stays
inner join {{ ref('sepsismart', 'label_sepsis') }} as labels
    on stays.source = labels.source and stays.stay_id = labels.stay_id
where labels.definition = 'sepsis3'
group by stays.source, stays.care_unit
