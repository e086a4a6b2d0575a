with events as (
    select
        user_id,
        listing_id,
        rating,
        rated_at as happened_at
    from {{ ref('stallwise', 'stg_ratings') }}
    where vote_count > 0
    union all
    select
        user_id,
        listing_id,
        null as rating,
        purchased_at as happened_at
    from {{ ref('stallwise', 'stg_purchases') }}
)

select
    events.user_id,
    events.listing_id,
    -- A purchase is an endorsement, unless its buyer rated it in the lower half of the scale.
    coalesce(max(events.rating) >= any_value(scale.rating_min + scale.rating_max) / 2, true) as is_liked,
    ((max(events.rating) - any_value(scale.rating_min)) / any_value(scale.rating_max - scale.rating_min))::float
        as rating_share,
    min(events.happened_at) as first_at
from events
cross join {{ ref('stallwise', 'rating_scale') }} as scale
where events.user_id is not null and events.listing_id is not null
group by events.user_id, events.listing_id
