{{ config(materialized='view') }}

select
    comment_id,
    text
from {{ ref('stallwise', 'stg_comments') }}
