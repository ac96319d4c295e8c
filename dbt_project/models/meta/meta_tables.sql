{{ config(alias='tables') }}

select source, table_name, is_present, raw_rows, fingerprint from {{ source('meta', 'tables') }}
