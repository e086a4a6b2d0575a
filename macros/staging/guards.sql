{# Results from the remnant of a file would look right and be wrong. A pre-hook, so that `dbt run` stops too. #}
{% macro stop_on_many_rejections(checked, settings) -%}
    with reasons as (
        select file, case when verdict = 'rejected' then rejection_reason end as reason, count(*) as row_count
        from {{ checked }} group by all
    ),

    files as (
        select
            file,
            sum(row_count) as rows_read,
            sum(row_count) filter (reason is not null) as rows_rejected,
            list(reason || ' (' || row_count || ')' order by row_count desc)
                filter (reason is not null) as reasons
        from reasons
        group by file
    )

    select error(format(
        'Stallwise: {} of the {} rows of {} were rejected: {}. They are in marts.rejected_rows. '
        || 'To build without them, raise max_rejected_share.',
        rows_rejected, rows_read, file, array_to_string(reasons[:3], '; ')
    ))
    from files, {{ settings }}
    where rows_rejected > greatest(10, max_rejected_share * rows_read)
{%- endmacro %}

{% macro stop_on_mixed_currencies(checked) -%}
    select error(
        'Stallwise: the listings are priced in ' || string_agg(distinct upper(currency), ', ' order by upper(currency))
        || '. Convert the prices to one currency.'
    )
    from {{ checked }}
    where verdict = 'loaded' and price is not null
    having count(distinct upper(currency)) > 1
{%- endmacro %}

{# The default predictor may be absent, and the model then has no slope. One that the user names must be there. #}
{% macro stop_on_unknown_predictor(attribute_values, listings, settings) -%}
    with numeric as (
        select attribute from {{ attribute_values }} group by attribute having count(number) > 0.5 * count(*)
    )

    select error(format(
        'Stallwise: price_predictor is {}, which is no numeric or yes/no column of the listings. They have: {}.',
        price_predictor,
        (select string_agg(attribute, ', ' order by attribute) from (from numeric union select 'seller_pays_shipping'))
    ))
    from {{ settings }}
    where
        price_predictor not in (from numeric union select 'seller_pays_shipping')
        and prices_method != 'none'
        and exists (from {{ listings }} where price > 0)
{%- endmacro %}
