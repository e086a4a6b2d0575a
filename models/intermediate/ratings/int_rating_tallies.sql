{% for level in ['listing', 'shop'] %}
    select
        '{{ level }}' as level,
        {{ level }}_id as rated_id,
        step_number,
        sum(vote_count)::bigint as vote_count
    from {{ ref('stallwise', 'stg_ratings') }}
    where {{ level }}_id is not null and vote_count > 0
    group by all
    {{ 'union all' if not loop.last }}
{% endfor %}
