{#- The market is cross-fitted by shop. One with more than this share of the listings is a large part of the market. -#}
{% set most_shop_share = 0.2 %}

with priced as (
    select
        listings.listing_id,
        listings.shop_id,
        listings.price,
        copies.copy_key,
        states.listed_on,
        count(*) over (partition by listings.shop_id) as shop_size,
        count(*) over () as listing_count
    from {{ ref('stallwise', 'stg_listings') }} as listings
    inner join {{ ref('stallwise', 'int_listing_copies') }} as copies on listings.listing_id = copies.listing_id
    inner join {{ ref('stallwise', 'int_listing_states') }} as states on listings.listing_id = states.listing_id
    left join {{ ref('stallwise', 'int_placeholder_prices') }} as placeholders
        on listings.listing_id = placeholders.listing_id
    cross join {{ ref('stallwise', 'build_settings') }} as settings
    where listings.price is not null and (settings.keep_placeholder_prices or placeholders.listing_id is null)
),

-- Shops with one listing show how hard a new shop is to price.
-- Where they are few, one small shop in ten is held out whole, and with it the copies of its listings.
grouped as (
    select
        *,
        case
            when
                sum((shop_size = 1)::integer) over () < 100
                and shop_size <= listing_count / 50
                and {{ stable_hash("'new' || shop_id") }} % 10 = 0
                then shop_id
        end as held_out_shop,
        case when shop_size <= {{ most_shop_share }} * listing_count then shop_id end as small_shop
    from priced
),

keyed as (
    select
        *,
        coalesce(min(held_out_shop) over (partition by copy_key), copy_key) as group_key
    from grouped
),

dated as (
    select
        *,
        min(listed_on) over (partition by group_key) as first_listed_on
    from keyed
),

folded as (
    select
        listing_id,
        price,
        {{ fold_of('group_key', 'first_listed_on') }} as fold,
        {{ fold_of('coalesce(small_shop, copy_key)') }} as market_fold,
        {{ stable_hash('copy_key') }} as copy_hash,
        row_number() over (partition by copy_key order by listing_id) = 1 as is_first_copy
    from dated
)

select
    *,
    {{ split_of('fold') }} as split,
    -- What the regressions explain.
    ln(1 + price) as log_price
from folded
