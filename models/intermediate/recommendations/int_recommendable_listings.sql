with ids as (
    select listing_id from {{ ref('stallwise', 'stg_listings') }}
    union distinct
    select listing_id from {{ ref('stallwise', 'int_user_listings') }}
)

select
    ids.listing_id,
    (row_number() over (order by ids.listing_id) - 1)::integer as listing_number,
    (
        dense_rank() over (order by coalesce('product:' || listings.product_id, 'listing:' || ids.listing_id)) - 1
    )::integer as product_number,
    coalesce(listings.is_active, true) as is_active,
    coalesce(listings.listed_at > max(listings.listed_at) over () - interval '30 days', false) as is_recent
from ids
left join {{ ref('stallwise', 'stg_listings') }} as listings on ids.listing_id = listings.listing_id
