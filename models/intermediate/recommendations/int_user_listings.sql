with events as (
    select
        user_id,
        listing_id,
        rating,
        rated_at as happened_at
    from {{ ref('stallwise', 'stg_ratings') }}
    where vote_count > 0
    union all by name
    select
        user_id,
        listing_id,
        purchased_at as happened_at,
        kind,
        net_quantity,
        net_amount
    from {{ ref('stallwise', 'int_order_ledger') }}
)

select
    events.user_id,
    events.listing_id,
    -- A part of the price may have been refunded on a thing that was kept.
    case
        when bool_or(events.kind = 'refund')
            then coalesce(sum(events.net_amount) < 1e-9, sum(events.net_quantity) <= 0)
        else coalesce(bool_and(events.kind = 'cancellation'), false)
    end as is_returned,
    -- A purchase that was kept is an endorsement, unless its buyer rated it in the lower half of the scale.
    coalesce(max(events.rating) >= any_value(scale.rating_min + scale.rating_max) / 2, not is_returned) as is_liked,
    ((max(events.rating) - any_value(scale.rating_min)) / any_value(scale.rating_max - scale.rating_min))::float
        as rating_share,
    min(events.happened_at) as first_at,
    max(events.happened_at) as last_at
from events
cross join {{ ref('stallwise', 'rating_scale') }} as scale
where events.user_id is not null and events.listing_id is not null
group by events.user_id, events.listing_id
