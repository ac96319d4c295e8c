-- The first release's warehouses lack clinical.mortality_candidates. These are the stays that it scored.
select stay_key, 24 as hour from marts.features_hourly where hour in (24, 25) group by stay_key having count(*) = 2
union all
select stay_key, 0 as hour from marts.stays where not is_timed
