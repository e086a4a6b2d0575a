with guest_sales as (
    select
        listing_id,
        greatest(count(*) filter (where kind = 'sale') - count(*) filter (where kind = 'refund'), 0) as sale_count
    from {{ ref('stallwise', 'int_order_ledger') }}
    where user_id is null
    group by listing_id
)

select
    catalog.listing_id,
    (row_number() over (order by catalog.listing_id) - 1)::integer as listing_number,
    (
        dense_rank() over (order by coalesce('product:' || listings.product_id, 'listing:' || catalog.listing_id)) - 1
    )::integer as product_number,
    catalog.is_active,
    {{ day_number('catalog.listed_on') }} as listed_day,
    coalesce(guest_sales.sale_count, 0) as guest_sale_count
from {{ ref('stallwise', 'int_catalog') }} as catalog
left join {{ ref('stallwise', 'stg_listings') }} as listings on catalog.listing_id = listings.listing_id
left join guest_sales on catalog.listing_id = guest_sales.listing_id
