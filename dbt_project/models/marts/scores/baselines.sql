-- Scores to compare a model with: ours by event time, and those that a source supplies. Never features.
with scores as (
    {% for score in ['sofa', 'qsofa', 'sirs', 'lods', 'sapsii', 'oasis', 'saps3'] %}
        select stay_key, '{{ score }}' as score, cast({{ score }} as double) as value, 1440 as known_minute
        from {{ ref('scores_first_day') }}
        union all
    {% endfor %}
    select
        stays.stay_key,
        substr(attributes.name, length('baseline:') + 1) as score,
        attributes.value,
        attributes.known_minute - stays.start_minute as known_minute
    from {{ ref('core_attributes') }} as attributes
    inner join {{ ref('core_stays') }} as stays
        on
            attributes.encounter_key = stays.encounter_key
            and coalesce(attributes.stay_key, stays.stay_key) = stays.stay_key
    where attributes.name like 'baseline:%'
)

select
    stays.source,
    stays.stay_id,
    scores.score,
    max(scores.value) as value,
    max(scores.known_minute) as known_minute,
    scores.stay_key
from scores
inner join {{ ref('core_stays') }} as stays on scores.stay_key = stays.stay_key
where scores.value is not null
group by stays.source, stays.stay_id, scores.score, scores.stay_key
