with ratings as (
    select * from {{ ref('stallwise', 'stg_ratings') }}
    where vote_count > 0
),

-- A user has one vote for a shop: the mean of their ratings of it and of its listings, to the nearest step.
shop_votes as (
    select
        shop_id,
        round_even(avg(step_number), 0)::integer as step_number,
        1 as vote_count
    from ratings
    where shop_id is not null and user_id is not null
    group by shop_id, user_id
    union all
    select
        shop_id,
        step_number,
        vote_count
    from ratings
    where user_id is null
)

{% for level, votes in {'listing': 'ratings', 'shop': 'shop_votes'}.items() %}
    select
        '{{ level }}' as level,
        {{ level }}_id as rated_id,
        step_number,
        sum(vote_count)::bigint as vote_count
    from {{ votes }}
    where {{ level }}_id is not null
    group by all
    {{ 'union all' if not loop.last }}
{% endfor %}
