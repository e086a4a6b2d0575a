with votes as (
    select
        level,
        rated_id,
        step_number,
        sum(vote_count)::bigint as vote_count,
        min(rating) as rating
    from (
        select
            'listing' as level,
            listing_id as rated_id,
            step_number,
            rating,
            vote_count
        from {{ ref('stg_ratings') }}
        union all
        select
            'shop' as level,
            shop_id as rated_id,
            step_number,
            rating,
            vote_count
        from {{ ref('stg_ratings') }}
    )
    where rated_id is not null and vote_count > 0
    group by all
)

select
    level,
    rated_id,
    list(step_number order by step_number) as step_numbers,
    list(vote_count order by step_number) as vote_counts,
    sum(vote_count)::bigint as rating_count,
    sum(rating * vote_count order by step_number) / sum(vote_count) as mean_rating
from votes
group by all
