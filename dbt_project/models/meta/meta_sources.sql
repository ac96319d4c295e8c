{{ config(alias='sources') }}

select source, adapter, is_synthetic from {{ source('meta', 'sources') }}
