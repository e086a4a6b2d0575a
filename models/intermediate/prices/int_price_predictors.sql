{{ config(pre_hook="{{ stop_on_unknown_predictor(
    ref('stallwise', 'int_attribute_values'), ref('stallwise', 'stg_listings'), ref('stallwise', 'build_settings')
) }}") }}

with settings as (
    select price_predictor as predictor from {{ ref('stallwise', 'build_settings') }}
)

select
    listings.listing_id,
    coalesce(listings.category, '(no category)') as category,
    case settings.predictor
        when 'seller_pays_shipping' then listings.seller_pays_shipping::double
        else attributes.number
    end as x,
    ln(listings.price) as y,
    prices.split
from {{ ref('stallwise', 'stg_listings') }} as listings
inner join {{ ref('stallwise', 'int_priced_listings') }} as prices on listings.listing_id = prices.listing_id
cross join settings
left join {{ ref('stallwise', 'int_attribute_values') }} as attributes
    on listings.listing_id = attributes.listing_id and settings.predictor = attributes.attribute
where listings.price > 0
