{% set known = definitions([ref('features_registry'), ref('registry_retrospective')], with_codes=false) %}
{% set concepts = rows_of('select distinct concept from ' ~ ref('registry_features') ~ ' where concept is not null') %}
{% set shared = needed(known, known.marts + ['adapter:registry']) %}

select
    case when known = 'baseline' then 'features_registry' else 'registry_retrospective' end as mart,
    feature,
    source,
    concept,
    statistic,
    unit,
    cast(null as integer) as window_hours,
    description,
    case when known = 'baseline' then 'prediction_time' else 'later' end as known_at,
    is_treatment,
    low,
    high,
    md5(concat_ws(
        '|', feature, concept, statistic, level, unit, low, high, known, time_zero,
        case
            when concept is null then '{{ digest_of(known.digests, shared) }}'
            {% for row in concepts %}
                {% set digest = digest_of(known.digests, shared + [row.concept]) %}
                when concept = '{{ escape_single_quotes(row.concept) }}' then '{{ digest }}'
            {% endfor %}
        end
    )) as definition_hash,
    time_zero
from {{ ref('registry_features') }}
