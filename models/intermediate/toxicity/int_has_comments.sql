select count(*) > 0 as has_comments from {{ ref('stg_comments') }}
