with settings as (
    select * from {{ ref('stallwise', 'build_settings') }}
),

times as (
    select unnest([listed_at, sold_at]) as utc_time from {{ ref('stallwise', 'stg_listings') }}
    union all
    select rated_at as utc_time from {{ ref('stallwise', 'stg_ratings') }}
    union all
    select purchased_at as utc_time from {{ ref('stallwise', 'stg_purchases') }}
    union all
    select occurred_at as utc_time from {{ ref('stallwise', 'stg_events') }}
    union all
    select posted_at as utc_time from {{ ref('stallwise', 'stg_comments') }}
),

days as (
    {{ count_by_day('times', 'settings') }}
),

period as (
    select
        min(day) as first_day,
        max(day) as last_day
    -- A quiet season is part of the period. A mistyped year is not, nor a date that stands for "never".
    from ({{ without_stray_days('days', 'gap > 3650 or (gap > 365 and share_beyond < 0.01)') }})
)

select
    period.first_day,
    period.last_day,
    currencies.currency,
    case outcomes.source
        when 'deal_outcome' then settings.deal_meaning
        when 'sold_at' then 'a sale within ' || settings.deal_horizon_days || ' days of listing'
    end as deal_meaning,
    settings.interval_level,
    settings.price_predictor
from period
cross join settings
cross join {{ ref('stallwise', 'int_currency') }} as currencies
cross join {{ ref('stallwise', 'int_deal_source') }} as outcomes
