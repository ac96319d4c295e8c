{{ config(schema='main') }}

-- One row per stay: what its hospital records. For labels and retrospective scores only.
select
    stays.stay_key
    {%- for feed in ['cultures', 'medications', 'infusions', 'diagnoses', 'ventilation', 'renal_replacement'] %},
        max(feeds.feed = '{{ feed }}' and feeds.is_recorded) as has_{{ feed }}
    {%- endfor %}
from {{ ref('core_stays') }} as stays
inner join {{ ref('site_feeds') }} as feeds on stays.source = feeds.source and stays.site = feeds.site
group by stays.stay_key
