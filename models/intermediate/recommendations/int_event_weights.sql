{% set prior_count = 20 %}

with first_events as (
    select
        user_id,
        listing_id,
        event_type,
        min(occurred_at) as occurred_at
    from {{ ref('stallwise', 'stg_events') }}
    group by all
),

-- Either date may be that of the day alone.
by_type as (
    select
        events.event_type,
        count(*) as event_count,
        count(*) filter (
            where own.is_liked and coalesce(own.last_at::date >= events.occurred_at::date, true)
        ) as conversion_count
    from first_events as events
    left join {{ ref('stallwise', 'int_user_listings') }} as own
        on events.user_id = own.user_id and events.listing_id = own.listing_id
    group by events.event_type
),

shrunk as (
    select
        *,
        sum(conversion_count) over () / sum(event_count) over () as usual_rate,
        (conversion_count + {{ prior_count }} * usual_rate) / (event_count + {{ prior_count }}) as rate
    from by_type
)

select
    event_type,
    event_count,
    conversion_count / event_count as conversion_rate,
    -- Links are learned from products of weights, so with the root a listing's events sum to the purchases to come.
    -- Rounded, so that one more day's events move nobody's list.
    case when usual_rate = 0 then 1 else greatest(round(sqrt(rate), 2), 0.01) end as weight
from shrunk
