with settings as (
    select * from {{ ref('stallwise', 'build_settings') }}
),

days as (
    select
        ({{ local_time('ratings.rated_at', 'settings.time_zone') }})::date as day,
        count(*) as date_count
    from {{ ref('stallwise', 'stg_ratings') }} as ratings
    cross join settings
    where isfinite(ratings.rated_at)
    group by all
),

span as (
    select
        min(day) as first_day,
        max(day) as last_day
    from ({{ plausible_days('days') }})
),

period as (
    select
        settings.time_zone,
        span.first_day,
        coalesce(settings.as_of, span.last_day) as recent_to,
        recent_to - settings.trend_days + 1 as recent_from
    from span
    cross join settings
)

select
    recent_from,
    recent_to,
    {{ utc_time('first_day::timestamp', 'time_zone') }} as first_rating_from,
    {{ utc_time('recent_from::timestamp', 'time_zone') }} as starts_at,
    {{ utc_time('(recent_to + 1)::timestamp', 'time_zone') }} as ends_at
from period
