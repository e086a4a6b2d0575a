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
),

pairs as (
    select
        user_id,
        listing_id,
        -- A part of the price may have been refunded on a thing that was kept.
        case
            when bool_or(kind = 'refund') then coalesce(sum(net_amount) < 1e-9, sum(net_quantity) <= 0)
            else coalesce(bool_and(kind = 'cancellation'), false)
        end as is_returned,
        max(rating) as rating,
        min(happened_at) as first_at,
        max(happened_at) as last_at,
        count(case when kind = 'sale' then 1 end)::integer as sale_count,
        min(case when kind = 'sale' then happened_at end) as first_bought_at
    from events
    where user_id is not null and listing_id is not null
    group by user_id, listing_id
)

select
    pairs.* exclude (rating),
    -- A purchase that was kept is an endorsement, unless its buyer rated it in the lower half of the scale.
    coalesce(pairs.rating >= (scale.rating_min + scale.rating_max) / 2, not pairs.is_returned) as is_liked,
    ((pairs.rating - scale.rating_min) / (scale.rating_max - scale.rating_min))::float as rating_share
from pairs
cross join {{ ref('stallwise', 'rating_scale') }} as scale
