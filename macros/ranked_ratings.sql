{% macro ranked_ratings(level) -%}
    select
        tallies.rated_id as {{ level }}_id,
        tallies.rating_count,
        tallies.mean_rating,
        scores.expected_rating,
        scores.adjusted_rating,
        scores.rating_low,
        scores.rating_high,
        row_number() over (order by scores.adjusted_rating desc, tallies.rated_id asc)::integer as rank
    from {{ ref('scored_ratings') }} as scores
    inner join {{ ref('int_rating_tallies') }} as tallies
        on scores.level = tallies.level and scores.rated_id = tallies.rated_id
    where scores.level = '{{ level }}'
    order by rank
{%- endmacro %}
