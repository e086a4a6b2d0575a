-- A kept model may still hold a shop that has gone.
with shops as (
    select shop_id from {{ ref('stallwise', 'int_compared_shops') }}
)

select
    links.shop_id,
    (row_number() over (partition by links.shop_id order by links.rank))::integer as rank,
    links.neighbor_shop_id,
    links.similarity
from {{ ref('stallwise', 'scored_shop_links') }} as links
semi join shops on links.shop_id = shops.shop_id
semi join shops as neighbors on links.neighbor_shop_id = neighbors.shop_id
where links.rank is not null
order by links.shop_id, links.rank
