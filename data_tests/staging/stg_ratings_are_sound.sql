select * from {{ ref('stallwise', 'stg_ratings') }}
where (coalesce(listing_id, shop_id) is not null and step_number >= 0 and vote_count >= 0) is not true
