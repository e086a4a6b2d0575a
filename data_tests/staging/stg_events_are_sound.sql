select * from {{ ref('stallwise', 'stg_events') }}
where user_id is null or listing_id is null
