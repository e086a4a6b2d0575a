{% test within_rating_scale(model) %}
    select ratings.*
    from {{ model }} as ratings
    cross join {{ ref('stallwise', 'rating_scale') }} as scale
    where (
        least(mean_rating, expected_rating, adjusted_rating, rating_low) >= scale.rating_min - 1e-9
        and greatest(mean_rating, expected_rating, adjusted_rating, rating_high) <= scale.rating_max + 1e-9
        and rating_low <= rating_high
        and adjusted_rating is not null
    ) is not true
{% endtest %}
