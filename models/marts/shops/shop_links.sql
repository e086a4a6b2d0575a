{{ config(
    post_hook="{{ create_shop_chain(adapter.quote(this.schema)) }}",
    meta={'stored_macro': 'create_shop_chain'}
) }}

with both_ways as (
    select
        unnest([links.shop_id, links.neighbor_shop_id]) as shop_id,
        unnest([links.neighbor_shop_id, links.shop_id]) as linked_shop_id,
        links.similarity,
        links.rank
    from {{ ref('stallwise', 'scored_shop_links') }} as links
    semi join {{ ref('stallwise', 'int_compared_shops') }} as shops on links.shop_id = shops.shop_id
    semi join {{ ref('stallwise', 'int_compared_shops') }} as neighbors on links.neighbor_shop_id = neighbors.shop_id
)

select
    shop_id,
    linked_shop_id,
    max(similarity) as similarity,
    count(rank) = 0 as is_bridge
from both_ways
group by shop_id, linked_shop_id
