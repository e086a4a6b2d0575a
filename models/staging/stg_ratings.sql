{{ config(pre_hook=
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_ratings'), ref('stallwise', 'build_settings')) }}"
) }}

with ratings as (
    select
        *,
        unnest(votes) as vote
    from {{ ref('stallwise', 'checked_ratings') }}
    where verdict = 'loaded'
)

select
    ratings.rating_id,
    ratings.listing_id,
    coalesce(ratings.shop_id, listings.shop_id) as shop_id,
    ratings.user_id,
    ratings.vote.rating,
    round({{ rating_steps('ratings.vote.rating') }})::integer as step_number,
    ratings.vote.count::bigint as vote_count,
    ratings.rated_at,
    ratings.vote.rating = ratings.votes[1].rating as starts_row
from ratings
cross join {{ ref('stallwise', 'rating_scale') }} as scale
left join {{ ref('stallwise', 'stg_listings') }} as listings on ratings.listing_id = listings.listing_id
