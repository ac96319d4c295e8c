# A table whose rows are mostly rejected has ids or times that do not match the other tables'.
format_version: 1
query: |
  select
      source, origin, sum(raw_rows)::bigint as raw_rows_read,
      sum(if(status = 'rejected', raw_rows, 0)) / raw_rows_read as rejected_share,
      rejected_share - 1.5 / sqrt(raw_rows_read) as least_rejected_share,
      arg_max(reason, raw_rows) filter (status = 'rejected') as main_reason
  from quality.row_accounting
  where status != 'unmapped'
  group by source, origin
  having raw_rows_read > 0
  order by source, origin
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: least_rejected_share, max_value: 0.6}
    description: Most mapped rows of each table are usable
    message: "{rejected_share:.0%} of the mapped rows of {origin} are rejected: {main_reason}."
