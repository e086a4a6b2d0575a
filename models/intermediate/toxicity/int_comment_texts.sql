{{ config(materialized='view') }}

select
    comment_id,
    text,
    {{ stable_hash('text') }} as text_hash
from {{ ref('stallwise', 'stg_comments') }}
