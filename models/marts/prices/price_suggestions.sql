select
    scores.listing_id,
    scores.suggested_price,
    scores.price_low,
    scores.price_high,
    listings.price,
    case
        when prices.is_placeholder then null
        when listings.price < scores.fair_low then 'under'
        when listings.price > scores.fair_high then 'over'
        when listings.price is not null then 'fair'
    end as price_position,
    coalesce(prices.is_placeholder, false) as is_placeholder,
    scores.is_new_shop,
    scores.drivers[1].driver as top_driver,
    scores.drivers[1].value as top_driver_value,
    scores.drivers[1].effect::double as top_driver_effect
from {{ ref('stallwise', 'scored_price_suggestions') }} as scores
inner join {{ ref('stallwise', 'stg_listings') }} as listings on scores.listing_id = listings.listing_id
left join {{ ref('stallwise', 'int_priced_listings') }} as prices on scores.listing_id = prices.listing_id
order by scores.listing_id
