{{ config(materialized='table') }}

select distinct lower({{ as_text('word') }}) as word
from {{ read_seed('stop_words') }}
where trim(word) != ''
