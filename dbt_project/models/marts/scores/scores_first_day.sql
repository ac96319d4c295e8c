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
    worst.gcs_untestable_max = 1 as gcs_untestable,
    sofa.stay_key
from {{ ref('retrospective_sofa') }} as sofa
inner join {{ ref('first_day_values') }} as worst on sofa.stay_key = worst.stay_key and worst.clock = 'event'
inner join {{ ref('lods') }} as lods on sofa.stay_key = lods.stay_key
left join {{ ref('sapsii') }} as sapsii on sofa.stay_key = sapsii.stay_key
left join {{ ref('oasis') }} as oasis on sofa.stay_key = oasis.stay_key
left join {{ ref('saps3') }} as saps3 on sofa.stay_key = saps3.stay_key
where sofa.hour is null
