select
    segments.shop_id,
    shops.name as shop_name,
    compared.buyer_count,
    segments.segment_id,
    segments.map_x,
    segments.map_y,
    case when segments.segment_id is not null then segments.typicality end as typicality
from {{ ref('stallwise', 'scored_shop_segments') }} as segments
inner join {{ ref('stallwise', 'int_compared_shops') }} as compared on segments.shop_id = compared.shop_id
left join {{ ref('stallwise', 'stg_shops') }} as shops on segments.shop_id = shops.shop_id
order by segments.shop_id
