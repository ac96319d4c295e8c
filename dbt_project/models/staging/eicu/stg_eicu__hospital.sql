{{ config(enabled=adapter_enabled('eicu')) }}

select
    hospitalid as site,
    numbedscategory as beds,
    teachingstatus as teaching,
    region
from {{ source('eicu', 'hospital') }}
