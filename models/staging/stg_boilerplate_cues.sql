{{ config(materialized='table') }}

select
    phrase,
    coalesce(subject, 'policy') as subject
from {{ read_seed('boilerplate_cues') }}
where trim(phrase, ' *-') != ''
