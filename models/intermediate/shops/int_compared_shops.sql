{% set anchor_count = 1000 %}

with shops as (
    select
        shop_id,
        count(distinct user_id) as buyer_count
    from {{ ref('stg_purchases') }}
    where shop_id is not null
    group by shop_id
),

numbered as (
    select
        shops.shop_id,
        shops.buyer_count,
        (row_number() over (order by shops.buyer_count desc, shops.shop_id asc) - 1)::integer as shop_number
    from shops
    cross join {{ source('stallwise_settings', 'settings') }} as settings
    where shops.buyer_count >= settings.shop_min_buyers and settings.shops_method != 'none'
)

select
    *,
    shop_number < {{ anchor_count }} as is_anchor
from numbered
