{{ config(materialized='view') }}

select
    comment_id,
    text
from {{ ref('stg_comments') }}
