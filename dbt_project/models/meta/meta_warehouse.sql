{{ config(alias='warehouse') }}

select 1 as format_version
