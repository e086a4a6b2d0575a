with without_price as (
    {{ listing_drivers(ref('stallwise', 'scored_deals')) }}
),

drivers as (
    select
        listing_id,
        driver,
        value,
        effect
    from without_price
    where rank <= 3
    union all
    select
        listing_id,
        'price_against_market' as driver,
        round(price_against_market, 2)::varchar as value,
        price_effect as effect
    from {{ ref('stallwise', 'scored_deals') }}
    where abs(price_effect) >= 0.005
)

select
    listing_id,
    row_number() over (partition by listing_id order by abs(effect) desc, driver asc, value asc)::integer as rank,
    driver,
    value,
    effect
from drivers
qualify rank <= 3
