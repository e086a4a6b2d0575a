select * from {{ ref('stallwise', 'stg_purchases') }}
where user_id is null or coalesce(listing_id, shop_id) is null
