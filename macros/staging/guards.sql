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
    where rows_rejected > greatest(10, max_rejected_share * rows_read);

    {{ stop_on_unreadable_column(checked) if execute }}
{%- endmacro %}

{# One bad value may be a slip. A column of them is a spelling that Stallwise does not know, or the wrong column. #}
{% macro stop_on_unreadable_column(checked) -%}
    {%- set input = checked.identifier.rpartition('checked_')[2] -%}
    with unreadable as (
        select file, name, count(*) as value_count, min(line) as first_line
        from (select file, line, unnest(unreadable_columns) as name from {{ checked }} where verdict = 'loaded')
        group by all
        having count(*) > 1
    ),

    readable as (
        select unreadable.file, unreadable.name, count(*) as value_count
        from {{ checked }} as checked
        inner join unreadable on checked.file = unreadable.file
        where checked.verdict = 'loaded' and case
            {% for column in input_layouts()[input].columns -%}
                when unreadable.name = '{{ column }}' then checked.{{ column }} is not null
            {% endfor -%}
            {{ 'else checked.labels[unreadable.name] is not null' if input == 'comments' }}
        end
        group by all
    )

    select error(format(
        'Stallwise: {} of the {} values of {} in {} cannot be read, the first on line {}. See the spellings in '
        || 'docs/inputs.md. To build without the column, set {}.',
        unreadable.value_count, unreadable.value_count + coalesce(readable.value_count, 0), unreadable.name,
        unreadable.file, unreadable.first_line, '{{ input }}_columns: {' || unreadable.name || ': "-"}'
    ))
    from unreadable
    left join readable on unreadable.file = readable.file and unreadable.name = readable.name
    where unreadable.value_count > coalesce(readable.value_count, 0)
{%- endmacro %}

{# `amount` is SQL for a row's sum of money. Purchases are also held against the `listings` that they are added to. #}
{% macro stop_on_mixed_currencies(checked, amount, rates, settings, listings=none) -%}
    with used as (
        select distinct upper(currency) as code from {{ checked }}
        where rejection_reason is null and left_out is null and {{ amount }} is not null and currency is not null
        {% if listings %}
            union
            select given_currency from {{ listings }}
            where given_currency is not null and (price is not null or listing_id in (
                select listing_id from {{ checked }} where currency is null and {{ amount }} is not null
            ))
        {% else %}
            and verdict = 'loaded'
        {% endif %}
    )

    select error(case
        when settings.currency is null then format(
            'Stallwise: the {} are priced in {}. Set currency to the one to report in, and give the rates in the seed '
            || 'currency_rates.',
            '{{ "listings and purchases" if listings else "listings" }}', string_agg(code, ', ' order by code)
        )
        else format(
            'Stallwise: the seed currency_rates has no rate from {} to {}. Add it there, or name a file of rates in '
            || 'seed_paths.',
            string_agg(code, ', ' order by code), upper(settings.currency)
        )
    end)
    from used, {{ settings }} as settings
    where code not in (select currency from {{ rates }})
    group by settings.currency
    having count(*) > 1 or settings.currency is not null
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
