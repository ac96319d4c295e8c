{% set worst = {} %}
{% for concept, extreme in coagulation_extremes().items() %}
    {% do worst.update({concept: 'worst.' ~ concept ~ '_' ~ extreme}) %}
{% endfor %}

select
    sofa.source,
    sofa.stay_id,
    sofa.sofa,
    {% for component in sofa_components() %}
        sofa.{{ component }},
    {% endfor %}
    sofa.caveat,
    {{ qsofa('worst.resp_rate_max', 'worst.sbp_min', 'worst.gcs_min') }} as qsofa,
    {{ sirs('min', 'max') }} as sirs,
    lods.lods,
    sapsii.sapsii,
    oasis.oasis,
    saps3.saps3,
    sofa2.sofa2,
    {% for component in sofa2_components() %}
        {% if component == 'cardiovascular' %}
            case when sofa.caveat is null or sofa2.cardiovascular > 0 then sofa2.cardiovascular end
        {% else %}
            sofa2.{{ component }}
        {% endif %}
            as sofa2_{{ component }},
    {% endfor %}
    {{ sic_points(worst, sic_organs('sofa.')) }} as sic,
    {{ dic_points(worst) }} as dic,
    {{ dic_at_least(worst) }} as dic_at_least,
    worst.gcs_untestable_max = 1 as gcs_untestable,
    sofa.stay_key
from {{ ref('retrospective_sofa') }} as sofa
inner join {{ ref('first_day_values') }} as worst on sofa.stay_key = worst.stay_key and worst.clock = 'event'
inner join {{ ref('lods') }} as lods on sofa.stay_key = lods.stay_key
left join {{ ref('sapsii') }} as sapsii on sofa.stay_key = sapsii.stay_key
left join {{ ref('oasis') }} as oasis on sofa.stay_key = oasis.stay_key
left join {{ ref('saps3') }} as saps3 on sofa.stay_key = saps3.stay_key
left join {{ ref('sofa2') }} as sofa2 on sofa.stay_key = sofa2.timeline_key and sofa2.hour = 24
where sofa.hour is null
