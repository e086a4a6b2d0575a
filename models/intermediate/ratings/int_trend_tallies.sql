with dated as (
    select
        ratings.*,
        ratings.rated_at >= period.starts_at as is_recent
    from {{ ref('stallwise', 'stg_ratings') }} as ratings
    cross join {{ ref('stallwise', 'int_trend_period') }} as period
    where ratings.vote_count > 0 and ratings.rated_at >= period.first_rating_from and ratings.rated_at < period.ends_at
)

select
    'shop' as level,
    shop_id as rated_id,
    step_number,
    coalesce(sum(vote_count) filter (not is_recent), 0)::bigint as earlier_count,
    coalesce(sum(vote_count) filter (is_recent), 0)::bigint as recent_count
from ({{ shop_votes('dated', 'shop_id, is_recent') }})
group by all
