with listings as (
    select
        given.listing_id,
        case when given.price > 0 then ln(given.price) end as log_price,
        {{ day_number('states.listed_on') }} as listed_day,
        count(*) over () as listing_count
    from {{ ref('stallwise', 'stg_listings') }} as given
    inner join {{ ref('stallwise', 'int_listing_states') }} as states on given.listing_id = states.listing_id
)

select
    attributes.attribute,
    count(*) as listing_count,
    count(distinct attributes.label) as value_count,
    count(*) = any_value(listings.listing_count) as is_everywhere,
    count(attributes.number) / count(*) as number_share,
    count(attributes.held_number) / count(*) as held_number_share,
    count(attributes.held_day) / count(*) as date_share,
    bool_and(attributes.number % 1 = 0) as is_whole,
    avg(length(attributes.label)) as mean_length,
    avg(regexp_matches(attributes.label, '^(?i)(https?://|www\.)')::integer) as address_share,
    avg(regexp_matches(attributes.label, '\pL{2}.*[ ,;|].*\pL{2}')::integer) as phrase_share,
    -- A day's grace, for time zones.
    avg((attributes.held_day > listings.listed_day + 1)::integer) as later_share,
    -- Near 0 where the value is the price times a constant.
    case
        when count(listings.log_price) filter (where attributes.held_number > 0) >= 20
            then
                stddev(try(ln(attributes.held_number)) - listings.log_price)
                / nullif(stddev(listings.log_price) filter (where attributes.held_number > 0), 0)
    end as price_ratio_spread
from {{ ref('stallwise', 'int_attribute_values') }} as attributes
inner join listings on attributes.listing_id = listings.listing_id
group by attributes.attribute
