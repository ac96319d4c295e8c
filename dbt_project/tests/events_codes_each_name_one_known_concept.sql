{{ config(enabled=adapter_enabled('events')) }}

select codes.source, codes.code
from {{ ref('events_codes') }} as codes
left join {{ ref('all_concepts') }} as concepts on codes.concept = concepts.concept
group by codes.source, codes.code
having count(*) > 1 or (count(concepts.concept) = 0 and max(codes.concept) != 'none')
