select * from {{ ref('stallwise', 'stg_purchases') }}
where coalesce(listing_id, shop_id) is null or amount < 0
