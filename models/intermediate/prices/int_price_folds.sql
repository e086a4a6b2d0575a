with priced as (
    select
        listings.listing_id,
        listings.shop_id,
        -- Listings with one text and other attributes, such as a hotel's rooms, are no copies.
        {{ copy_key(
            "coalesce(nullif(concat(listings.title, listings.description), '') || listings.attributes::varchar, '')",
            'listings.listing_id'
        ) }} as copy_key,
        count(*) over (partition by listings.shop_id) as shop_size
    from {{ ref('stallwise', 'int_listings') }} as listings
    inner join {{ ref('stallwise', 'int_priced_listings') }} as prices on listings.listing_id = prices.listing_id
    where not prices.is_placeholder
),

-- Shops with one listing show how hard a new shop is to price.
-- Where they are few, one small shop in ten is held out whole.
keyed as (
    select
        listing_id,
        case
            when
                sum((shop_size = 1)::integer) over () < 100
                and shop_size <= count(*) over () / 50
                and {{ stable_hash("'new' || shop_id") }} % 10 = 0
                then shop_id
            else copy_key
        end as group_key
    from priced
)

select
    listing_id,
    {{ fold_of('group_key') }} as fold
from keyed
