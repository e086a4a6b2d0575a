{#
    probability_better(a, b) and probability_shop_better(a, b): that the true mean rating of a exceeds b's.
    Both distribution functions are taken, by the Gil-Pelaez integral, on a grid over the narrower posterior.
#}
{% macro create_probability_shop_better(schema) %}
    {{ create_probability_better(schema, 'shop') }}
{% endmacro %}

{% macro create_probability_better(schema, level='listing') %}
    create or replace macro {{ schema }}.probability_{{ 'shop_' if level == 'shop' }}better(first_id, second_id) as (
        with sides as (
            select side, posterior_votes as alphas
            from {{ schema }}.{{ level }}_ratings, (values (1, first_id::varchar), (2, second_id::varchar)) as asked (side, id)
            where {{ level }}_id = id
        ),

        stars as (
            select side, unnest(alphas) as alpha, unnest(range(len(alphas))) / (len(alphas) - 1) as star from sides
        ),

        narrower as (
            select
                sum(alpha * star) / sum(alpha) as middle,
                sqrt(greatest(sum(alpha * star ** 2) / sum(alpha) - middle ** 2, 1e-15) / (sum(alpha) + 1)) as spread
            from stars group by side order by spread limit 1
        ),

        gaps as (
            select side, x, alpha, star - x as gap
            from stars, (select middle + spread * sinh(step / 25) as x from narrower, range(-85, 86) as steps (step))
            where x > 0 and x < 1
        ),

        scaled as (
            select side, x, alpha, gap / greatest(
                sqrt(sum(alpha * gap ** 2) over here), abs(sum(alpha * gap) over here), max(abs(gap)) over here
            ) as gap
            from gaps window here as (partition by side, x)
        ),

        waves as (
            select
                side,
                x,
                sin(sum(alpha * atan(gap * t))) * exp(-least(sum(alpha * ln(1 + (gap * t) ** 2)) / 2, 50))
                / (1 + exp(least(3 * (abs(sum(alpha * gap * t / (1 + (gap * t) ** 2))) / 8 - pi()), 50)))
                / tanh(asinh(t)) as height
            from scaled, (select sinh((node + 0.5) / 8) as t from range(120) as nodes (node))
            group by side, x, t
        ),

        below as (
            select
                x,
                0.5 - sum(height) filter (side = 1) / 8 / pi() as of_first,
                0.5 - sum(height) filter (side = 2) / 8 / pi() as of_second
            from waves group by x
            union all values (0, 0, 0), (1, 1, 1)
        )

        select case when (select count(*) from sides) = 2 then least(greatest(sum(share), 0), 1) end
        from (
            select (of_first - lag(of_first) over along) * (of_second + lag(of_second) over along) / 2 as share
            from below window along as (order by x)
        )
    )
{% endmacro %}
