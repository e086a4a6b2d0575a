{% macro ranked_ratings(level) -%}
    select
        rated_id as {{ level }}_id,
        rating_count,
        mean_rating,
        expected_rating,
        adjusted_rating,
        rating_low,
        rating_high,
        row_number() over (order by adjusted_rating desc, rated_id asc)::integer as rank,
        posterior_votes
    from {{ ref('stallwise', 'scored_ratings') }}
    where level = '{{ level }}'
{%- endmacro %}
