with guest_sales as (
    select
        listing_id,
        greatest(count(*) filter (where kind = 'sale') - count(*) filter (where kind = 'refund'), 0) as sale_count
    from {{ ref('stallwise', 'int_order_ledger') }}
    where user_id is null
    group by listing_id
),

never as (
    select * from {{ ref('stallwise', 'stg_never_recommend') }}
),

-- A listing that has no title is known by its id.
barred as (
    select catalog.listing_id
    from {{ ref('stallwise', 'int_catalog') }} as catalog
    left join {{ ref('stallwise', 'stg_listings') }} as listings on catalog.listing_id = listings.listing_id
    where
        catalog.listing_id in (select never.listing_id from never)
        or lower(coalesce(listings.title, catalog.listing_id)) in (select never.title from never)
)

select
    catalog.listing_id,
    (row_number() over (order by catalog.listing_id) - 1)::integer as listing_number,
    (
        dense_rank() over (order by coalesce('product:' || listings.product_id, 'listing:' || catalog.listing_id)) - 1
    )::integer as product_number,
    barred.listing_id is not null as is_barred,
    catalog.is_active and not is_barred as is_offered,
    {{ day_number('catalog.listed_on') }} as listed_day,
    coalesce(guest_sales.sale_count, 0) as guest_sale_count,
    listings.shop_id,
    listings.category,
    case when listings.price > 0 then listings.price end as price,
    listings.title,
    -- What a thing is stands at the start of its description, and the shop's terms at the end.
    left(listings.description, 200) as summary
from {{ ref('stallwise', 'int_catalog') }} as catalog
left join {{ ref('stallwise', 'int_listings') }} as listings on catalog.listing_id = listings.listing_id
left join barred on catalog.listing_id = barred.listing_id
left join guest_sales on catalog.listing_id = guest_sales.listing_id
