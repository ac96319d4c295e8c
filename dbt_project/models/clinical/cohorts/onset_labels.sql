{{ config(materialized='ephemeral') }}

-- The label that early warning predicts: the source's own where it times onsets, else `onset_definition`.
with reporting_sources as (
    select distinct stays.source
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('core_outcomes') }} as outcomes on stays.stay_key = outcomes.stay_key
    where outcomes.reported_label_minute is not null or outcomes.reported_onset_minute is not null
)

select labels.stay_key, labels.definition, labels.is_septic, labels.suspicion_minute, labels.onset_minute
from {{ ref('label_sepsis') }} as labels
left join reporting_sources on labels.source = reporting_sources.source
where
    labels.definition
    = case when reporting_sources.source is null then {{ chosen_definition('onset') }} else 'reported' end
