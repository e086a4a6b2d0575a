-- What stallwise.open reads is published with this table.
-- depends_on: {{ ref('stallwise', 'int_draft_rules') }}
-- depends_on: {{ ref('stallwise', 'int_comparables') }}
select
    scores.listing_id,
    scores.suggested_price,
    scores.price_low,
    scores.price_high,
    listings.price,
    case
        when placeholders.listing_id is not null or not scores.has_comparables then null
        -- So far out, a word that the market has not seen explains a price better than a mistake does.
        when
            scores.has_unfamiliar_word
            and listings.price not between scores.market_low ** 2 / scores.market_price
            and scores.market_high ** 2 / scores.market_price
            then null
        when listings.price < scores.market_low then 'under'
        when listings.price > scores.market_high then 'over'
        when listings.price is not null then 'fair'
    end as price_position,
    placeholders.listing_id is not null as is_placeholder,
    scores.is_new_shop,
    scores.drivers[1].driver as top_driver,
    scores.drivers[1].value as top_driver_value,
    scores.drivers[1].effect::double as top_driver_effect,
    scores.market_price,
    scores.market_low,
    scores.market_high,
    states.is_active,
    scores.base_price,
    scores.other_amount
from {{ ref('stallwise', 'scored_price_suggestions') }} as scores
inner join {{ ref('stallwise', 'stg_listings') }} as listings on scores.listing_id = listings.listing_id
inner join {{ ref('stallwise', 'int_listing_states') }} as states on scores.listing_id = states.listing_id
left join {{ ref('stallwise', 'int_placeholder_prices') }} as placeholders
    on scores.listing_id = placeholders.listing_id
order by scores.listing_id
