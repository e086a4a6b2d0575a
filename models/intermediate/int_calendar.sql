with settings as (
    select * from {{ ref('stallwise', 'build_settings') }}
),

times as (
    select unnest([listed_at, sold_at]) as utc_time from {{ ref('stallwise', 'stg_listings') }}
),

days as (
    select
        ({{ local_time('times.utc_time', 'settings.time_zone') }})::date as day,
        count(*) as date_count
    from times
    cross join settings
    where isfinite(times.utc_time)
    group by all
),

-- Some systems write 9999-12-31 or 1970-01-01 for "never", on any number of rows.
without_sentinels as (
    {{ without_stray_days('days', 'gap > 3650') }}
),

-- A mistyped date stands alone, or nearly, beyond a long gap.
without_typos as (
    {{ without_stray_days(
        'without_sentinels', 'gap > 10 * usual_gap and share_beyond < greatest(0.01, 1.5 / all_dates)'
    ) }}
),

span as (
    select
        min(day) as first_day,
        max(day) as last_day
    from without_typos
)

select
    span.first_day,
    span.last_day,
    coalesce(settings.as_of, span.last_day) as today
from span
cross join settings
