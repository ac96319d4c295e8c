{{ config(alias='observations', materialized='view') }}

select * from {{ stored('core_observations') }}
