{{ config(meta={'increment': 'names'}) }}

{% set local = 'neb[a-z]*|inhal[a-z]*|eyes?|ears?|ophth[a-z]*|topic[a-z]*|intrathecal|intravitreal|irrigation' %}

-- One row per route in use. One that `routes` does not list is told by its words, as in "IV over 30 min".
with used as (
    select route, {{ words_of('route') }} as words
    from (select distinct route from {{ ref('all_intervals') }} where route is not null) as routes
)

select
    used.route,
    case
        when routes.route is not null then routes.kind
        when regexp_extract(used.words, ' ({{ local }}) ', 1) != '' then 'local'
        when regexp_extract(used.words, ' (i[.]?v[.]?|ivpb|intraven[a-z]*) ', 1) != '' then 'intravenous'
    end as kind,
    routes.manner,
    routes.label
from used
left join {{ ref('routes') }} as routes on lower(trim(used.route)) = routes.route
