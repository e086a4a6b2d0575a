with counts as (
    select
        shop_key,
        count(*) as buyer_count
    from {{ ref('stallwise', 'int_shop_buyers') }}
    group by shop_key
),

shops as (
    select
        counts.*,
        ids.shop_id
    from counts
    inner join {{ ref('stallwise', 'int_purchased_shops') }} as ids on counts.shop_key = ids.shop_key
),

buyers as (
    select count(*) as total from {{ ref('stallwise', 'int_buyers') }}
),

-- That a buyer uses a shop which most buyers use says little, so it is no anchor, unless there are few others.
compared as (
    select
        shops.*,
        settings.shop_anchors,
        shops.buyer_count > buyers.total / 2 as is_common,
        is_common and sum((not is_common)::integer) over () >= 20 as is_ubiquitous
    from shops
    cross join buyers
    cross join {{ ref('stallwise', 'build_settings') }} as settings
    where shops.buyer_count >= settings.shop_min_buyers
)

select
    shop_id,
    shop_key,
    buyer_count,
    (row_number() over (order by is_ubiquitous asc, buyer_count desc, shop_id asc) - 1)::integer as shop_number,
    shop_number < shop_anchors and not is_ubiquitous as is_anchor
from compared
