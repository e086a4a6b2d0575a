{{ config(pre_hook="{{ stop_on_many_rejections(ref('checked_ratings')) }}") }}

select
    ratings.rating_id,
    ratings.listing_id,
    coalesce(ratings.shop_id, listings.shop_id) as shop_id,
    ratings.user_id,
    ratings.rating,
    ratings.step_number,
    coalesce(ratings.count, 1)::bigint as vote_count,
    ratings.rated_at
from {{ ref('checked_ratings') }} as ratings
left join {{ ref('stg_listings') }} as listings on ratings.listing_id = listings.listing_id
where ratings.verdict = 'loaded'
