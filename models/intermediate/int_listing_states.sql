with local_times as (
    select
        listings.listing_id,
        listings.is_active,
        {{ local_time('listings.listed_at', 'settings.time_zone') }} as listed_locally_at,
        ({{ local_time('listings.sold_at', 'settings.time_zone') }})::date as sold_on
    from {{ ref('stallwise', 'stg_listings') }} as listings
    cross join {{ ref('stallwise', 'build_settings') }} as settings
),

plausible as (
    select
        local_times.listing_id,
        local_times.is_active,
        case
            when local_times.listed_locally_at::date between calendar.first_day and calendar.last_day
                then local_times.listed_locally_at
        end as listed_locally_at,
        local_times.sold_on,
        calendar.today
    from local_times
    cross join {{ ref('stallwise', 'int_calendar') }} as calendar
)

select
    listing_id,
    is_active,
    listed_locally_at,
    listed_locally_at::date as listed_on,
    today - listed_on as age_days,
    coalesce(sold_on <= today, false) as is_sold,
    case when is_sold then sold_on - listed_on end as days_to_sale
from plausible
