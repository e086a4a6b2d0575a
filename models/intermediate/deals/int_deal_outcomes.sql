with listings as (
    select * from {{ ref('stallwise', 'stg_listings') }}
),

settings as (
    select * from {{ ref('stallwise', 'build_settings') }}
),

coverage as (
    select
        count(deal_outcome) > 0 as has_outcomes,
        count(sold_at) > 0 as has_sales,
        greatest(max(listed_at), max(sold_at))::date as latest_date
    from listings
),

dated as (
    select
        listings.*,
        listings.listed_at::date + settings.deal_horizon_days as deadline,
        coalesce(settings.as_of, coverage.latest_date) as as_of,
        coverage.has_outcomes,
        coverage.has_sales
    from listings
    cross join settings
    cross join coverage
)

select
    listing_id,
    case
        when has_outcomes then deal_outcome
        -- A young listing is unknown even if it has sold: keeping only the early successes would inflate the rate.
        when has_sales and deadline <= as_of then coalesce(sold_at::date <= deadline, false)::double
    end as outcome
from dated
