-- The codes of a mistyped condition would silently earn no points.
select condition from {{ ref('condition_codes') }}
where condition not in (select condition from {{ ref('conditions') }})
