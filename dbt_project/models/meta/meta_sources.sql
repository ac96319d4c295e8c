{{ config(alias='sources') }}

select source, adapter, is_synthetic from {{ extract('meta', 'sources') }}
