with shops as (
    select
        shop_id,
        count(distinct user_id) as buyer_count
    from {{ ref('stallwise', 'stg_purchases') }}
    where shop_id is not null
    group by shop_id
),

buyers as (
    select count(distinct user_id) as total from {{ ref('stallwise', 'stg_purchases') }}
),

-- That a buyer uses a shop which most buyers use says little, so it is no anchor, unless there are few others.
compared as (
    select
        shops.*,
        settings.shop_anchors,
        shops.buyer_count > buyers.total / 2 as is_common,
        is_common and count(*) filter (where not is_common) over () >= 20 as is_ubiquitous
    from shops
    cross join buyers
    cross join {{ source('stallwise_settings', 'settings') }} as settings
    where shops.buyer_count >= settings.shop_min_buyers and settings.shops_method != 'none'
)

select
    shop_id,
    buyer_count,
    (row_number() over (order by is_ubiquitous asc, buyer_count desc, shop_id asc) - 1)::integer as shop_number,
    shop_number < shop_anchors and not is_ubiquitous as is_anchor
from compared
