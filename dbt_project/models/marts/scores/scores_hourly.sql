{{ config(materialized=long_view()) }}

{% set names = score_names() %}

-- The definitions of `features_scores`, by when things happened. Where a hospital records no infusions, a normal
-- pressure does not show that the circulation is unsupported.
select
    scores.source,
    scores.stay_id,
    scores.hour,
    {% for name in names %}
        {% if name == 'norepinephrine_equivalent' %}
            cast(scores.{{ name }} as double)
        {% elif name == 'sofa2_cardiovascular' %}
            case when feeds.has_infusions or scores.{{ name }} > 0 then cast(scores.{{ name }} as integer) end
        {% else %}
            cast(scores.{{ name }} as integer)
        {% endif %}
            as {{ name }},
    {% endfor %}
    feeds.stay_key
from ({{ scores_as_they_happened(names) }}) as scores
inner join {{ stored('stay_feeds') }} as feeds on scores.timeline_key = feeds.stay_key
