with ratings as (
    select * from {{ ref('stallwise', 'stg_ratings') }}
    where vote_count > 0
),

shop_votes as (
    {{ shop_votes('ratings') }}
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
