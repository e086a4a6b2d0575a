with settings as (
    select * from {{ ref('stallwise', 'build_settings') }}
),

times as (
    select unnest([listed_at, sold_at]) as utc_time from {{ ref('stallwise', 'stg_listings') }}
),

days as (
    {{ count_by_day('times', 'settings') }}
),

span as (
    select
        min(day) as first_day,
        max(day) as last_day
    from ({{ plausible_days('days') }})
)

select
    span.first_day,
    span.last_day,
    coalesce(settings.as_of, span.last_day) as today
from span
cross join settings
