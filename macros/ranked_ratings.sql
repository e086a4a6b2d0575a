{% macro ranked_ratings(level) -%}
    select
        rated_id as {{ level }}_id,
        rating_count,
        mean_rating,
        expected_rating,
        adjusted_rating,
        rating_low,
        rating_high,
        dense_rank() over (order by adjusted_rating desc)::integer as rank,
        posterior_votes,
        scale.rating_min as scale_min,
        scale.rating_max as scale_max
    from {{ ref('stallwise', 'scored_ratings') }}
    cross join {{ ref('stallwise', 'rating_scale') }} as scale
    where level = '{{ level }}'
{%- endmacro %}
