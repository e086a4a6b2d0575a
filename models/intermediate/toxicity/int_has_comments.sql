select count(*) > 0 as has_comments from {{ ref('stallwise', 'stg_comments') }}
