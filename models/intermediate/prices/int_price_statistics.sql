{{ config(pre_hook="{{ stop_on_unknown_predictor(ref('int_attribute_values'), ref('stg_listings')) }}") }}

with settings as (
    select lower(price_predictor) as predictor from {{ source('stallwise_settings', 'settings') }}
),

priced as (
    select
        listings.listing_id,
        coalesce(listings.category, '(no category)') as category,
        case settings.predictor
            when 'seller_pays_shipping' then listings.seller_pays_shipping::double
            else attributes.number
        end as x,
        ln(listings.price) as y
    from {{ ref('stg_listings') }} as listings
    cross join settings
    left join {{ ref('int_attribute_values') }} as attributes
        on listings.listing_id = attributes.listing_id and settings.predictor = attributes.attribute
    where listings.price > 0
),

-- An unknown predictor takes the mean, so that the listing's price still counts for its category.
filled as (
    select
        listing_id,
        category,
        coalesce(x, (select avg(known.x order by known.listing_id) from priced as known), 0) as x,
        y,
        {{ held_out_split('listing_id') }} as split
    from priced
)

-- Sums of floats depend on their order, and the sampler magnifies the last digit.
select
    category,
    split,
    count(*) as listing_count,
    avg(x order by listing_id) as mean_x,
    avg(y order by listing_id) as mean_y,
    regr_sxx(y, x order by listing_id) as sum_xx,
    regr_sxy(y, x order by listing_id) as sum_xy,
    regr_syy(y, x order by listing_id) as sum_yy
from filled
group by all
