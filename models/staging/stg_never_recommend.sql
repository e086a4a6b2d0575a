{{ config(materialized='table') }}

select
    {{ as_text('listing_id') }} as listing_id,
    lower({{ as_text('title') }}) as title
from {{ read_seed('never_recommend') }}
