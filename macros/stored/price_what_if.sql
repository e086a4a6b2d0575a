{#
    price_what_if({bedrooms: 4, bathrooms: 1}): each regression's price and interval for a listing with these columns.
    A column that is not given takes its mean, and its spread widens the interval.
#}
{% macro create_price_what_if(schema) %}
    create or replace macro {{ schema }}.price_what_if(attributes) as table
    with given as (
        select lower(key) as attribute, lower(value ->> '$') as label, coalesce(
            try_cast(label as double), case label when 'true' then 1 when 'false' then 0 end
        ) as number
        from json_each(to_json(attributes)) where label is not null
    ),

    factors as (
        select formula, term_number, unnest(factors, recursive := true) from {{ schema }}.price_regression_designs
    ),

    valued as (
        select formula, term_number, label is not null as is_given, transform is null as is_beyond_sql, case
            when transform is null then null
            when label is null then mean
            when transform = 'level' then coalesce(
                level_values[coalesce(list_position(levels, label), list_position(levels, number::varchar))],
                error(format('No priced listing has {} {}. They have: {}.', attribute, label, array_to_string(levels, ', ')))
            )
            when number is null then error(format('{} must be a number, not {}.', attribute, label))
            when transform = 'log' then ln(number)
            when transform = 'log1p' then ln(1 + number)
            when transform = 'sqrt' then sqrt(number)
            else number ** power
        end as value
        from factors left join given using (attribute)
    ),

    terms as (
        select designs.*, coalesce(value, 1) as x, coalesce(is_omitted, false) as is_omitted, is_beyond_sql
        from {{ schema }}.price_regression_designs as designs
        left join (
            select
                formula, term_number,
                product(value) as value, not bool_or(is_given) as is_omitted, bool_or(is_beyond_sql) as is_beyond_sql
            from valued group by all
        ) using (formula, term_number)
    ),

    vectors as (
        select formula, list(x order by term_number) as xs, list(is_omitted::double order by term_number) as omitted
        from terms group by formula having not coalesce(bool_or(is_beyond_sql), false)
    ),

    sums as (
        select formula, sum(estimate * x) as log_price, any_value(t_value) * sqrt(
            any_value(sigma) ** 2
            + sum(x * list_dot_product(covariances, xs) + is_omitted::double * list_dot_product(spreads, omitted))
        ) as margin
        from terms inner join vectors using (formula)
        group by formula
    )

    select
        formula,
        greatest(exp(log_price) - 1, 0) as price,
        greatest(exp(log_price - margin) - 1, 0) as low,
        exp(log_price + margin) - 1 as high
    from sums
    where coalesce((
        select error(format(
            'No formula has {}. They have: {}.', min(attribute), (select string_agg(distinct attribute, ', ') from factors)
        ))
        from given where attribute not in (select attribute from factors) having count(*) > 0
    ), true)
    order by formula
{% endmacro %}
