{{ config(materialized='table', meta={'increment': 'judgement'}) }}

select distinct source from ({{ given_rows('stays', {'source': ['string', none]}, are_all=false) }}) as stays
where source is not null
