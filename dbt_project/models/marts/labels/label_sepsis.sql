with labels as (
    select * from {{ ref('clinical_sepsis') }} where timeline_key > 0

    union all

    select stay_key, definition, is_septic, reason, null, onset_minute, null, null, null, null, null, null, null
    from {{ ref('coded_sepsis') }}
),

shock as (
    select labels.timeline_key as stay_key, labels.definition, min(shock.shock_minute) as shock_minute
    from labels
    inner join {{ ref('septic_shock') }} as shock on {{ shock_belongs_to('labels') }}
    where labels.is_septic
    group by labels.timeline_key, labels.definition
)

select
    stays.source,
    stays.stay_id,
    labels.definition,
    labels.is_septic,
    labels.reason,
    labels.suspicion_minute,
    labels.onset_minute,
    labels.antibiotic_minute,
    labels.culture_minute,
    labels.precision_minutes,
    labels.organ_failure_minute,
    labels.sofa,
    labels.baseline_sofa,
    labels.confirmed_minute,
    case
        when shock.stay_key is not null then true
        when labels.organ_failure_minute is not null and feeds.has_infusions then false
    end as has_shock,
    shock.shock_minute,
    case
        when labels.is_septic
            then {{ onset_setting(
                'coalesce(labels.onset_minute, labels.suspicion_minute) '
                ~ '- coalesce(midnights.minute - clocks.start_minute, stays.hospital_admission_minute)'
            ) }}
    end as onset_setting,
    {{ time_in_stay('clocks', 'labels.onset_minute') }} as onset_at,
    stays.stay_key
from labels
inner join {{ ref('stays') }} as stays on labels.timeline_key = stays.stay_key
inner join {{ ref('core_stays') }} as clocks on labels.timeline_key = clocks.stay_key
inner join {{ ref('stay_feeds') }} as feeds on labels.timeline_key = feeds.stay_key
left join shock on labels.timeline_key = shock.stay_key and labels.definition = shock.definition
left join ({{ ase_midnights() }}) as midnights
    on clocks.encounter_key = midnights.encounter_key and labels.definition = midnights.definition
