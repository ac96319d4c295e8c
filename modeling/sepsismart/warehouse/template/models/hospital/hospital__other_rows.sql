{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

-- Counts of raw rows that yield no fact, such as a lookup table's, so that all rows are accounted for.
select
    'hospital' as source,
    'a_lookup_table' as origin,
    'kept' as status,
    'names the wards' as reason,
    0 as raw_rows
where false
