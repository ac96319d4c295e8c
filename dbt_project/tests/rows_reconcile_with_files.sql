-- Every raw row is accounted for exactly once.
with accounted as (
    select source, origin, sum(raw_rows) as raw_rows from {{ ref('row_accounting') }} group by source, origin
)

select files.source, files.table_name, files.raw_rows as in_file, accounted.raw_rows as accounted
from {{ ref('meta_tables') }} as files
left join accounted on files.source = accounted.source and files.table_name = accounted.origin
where coalesce(files.raw_rows, 0) != coalesce(accounted.raw_rows, 0)
