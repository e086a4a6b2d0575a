{{ config(pre_hook=
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_purchases'), ref('stallwise', 'build_settings')) }}"
) }}

select
    purchases.user_id,
    purchases.listing_id,
    coalesce(purchases.shop_id, listings.shop_id) as shop_id,
    purchases.order_id,
    purchases.purchased_at,
    purchases.quantity,
    purchases.amount,
    purchases.status
from {{ ref('stallwise', 'checked_purchases') }} as purchases
left join {{ ref('stallwise', 'stg_listings') }} as listings on purchases.listing_id = listings.listing_id
where purchases.verdict = 'loaded'
