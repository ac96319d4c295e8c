select 2 as format_version
