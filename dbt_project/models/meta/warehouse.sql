select 1 as format_version
