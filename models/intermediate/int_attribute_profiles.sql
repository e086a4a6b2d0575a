with listings as (
    select
        listing_id,
        case when price > 0 then ln(price) end as log_price,
        count(*) over () as listing_count
    from {{ ref('stallwise', 'stg_listings') }}
)

select
    attributes.attribute,
    count(*) as listing_count,
    count(distinct attributes.label) as value_count,
    count(*) = any_value(listings.listing_count) as is_everywhere,
    count(attributes.number) / count(*) as number_share,
    bool_and(attributes.number % 1 = 0) as is_whole,
    avg(regexp_matches(attributes.label, '^(?i)(https?://|www\.)')::integer) as address_share,
    avg(regexp_matches(attributes.label, '^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})')::integer) as date_share,
    -- Near 0 where the value is the price times a constant.
    case
        when count(listings.log_price) filter (where attributes.number > 0) >= 20
            then
                stddev(try(ln(attributes.number)) - listings.log_price)
                / nullif(stddev(listings.log_price) filter (where attributes.number > 0), 0)
    end as price_ratio_spread
from {{ ref('stallwise', 'int_attribute_values') }} as attributes
inner join listings on attributes.listing_id = listings.listing_id
group by attributes.attribute
