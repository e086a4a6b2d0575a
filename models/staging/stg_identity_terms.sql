{{ config(materialized='table') }}

select distinct lower({{ as_text('term') }}) as term
from {{ read_seed('identity_terms') }}
where trim(term, ' *') != ''
