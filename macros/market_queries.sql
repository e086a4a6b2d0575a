{#
    The queries that stallwise.open runs on a draft or a comment, made of the macros of staging and of the features.
    Each takes its rows as JSON in $1, and the row that it is stored in as the variable `rules`. It reads no table, since
    DuckDB would then plan it again for each draft.
#}
{% macro draft_query() -%}
    {%- set shape = {'line': 'bigint', 'other_columns': 'map(varchar, varchar)'} -%}
    {%- for column in input_layouts().listings.columns %}{% do shape.update({column: 'varchar'}) %}{% endfor -%}
    with given as (
        select unnest(draft), null as file, null as parse_error, null as left_out
        from (select unnest(from_json($1::varchar, '[{{ json_object(shape) }}]')) as draft)
    ),

    typed as (
        select {{ typed_columns('listings', "getvariable('rules').time_zone") }}, other_columns from given
    ),

    converted as (
        select
            *,
            getvariable('rules') as settings,
            getvariable('rules') as html,
            case
                when currency is null or settings.currency is null or upper(currency) = settings.currency then 1
                else settings.rates[upper(currency)]
            end as rate,
            price * rate as converted_price
        from typed
    ),

    cleaned as (
        select
            line, listing_id, shop_id, product_id, seller_pays_shipping, unreadable_columns,
            {{ cleaned_listing_columns() }},
            case when listings.price is not null and rate is null then upper(currency) end as unknown_currency,
            map_from_entries({{ filled_entries('other_columns') }}) as attributes,
            getvariable('rules') as used,
            struct_pack(
                listed_locally_at := case
                    when isfinite(listed_at) then {{ local_time('listed_at', "getvariable('rules').time_zone") }}
                end
            ) as states
        from converted as listings
    )

    select
        line, product_id, category, price, unknown_currency,
        unreadable_columns || list_filter(
            map_keys(attributes),
            lambda name: list_contains(used.price_numbers || used.deal_numbers, name)
                and {{ is_unreadable('attributes[name]', as_attribute_number('attributes[name]')) }}
        ) as unreadable_columns,
        {%- for target in ['price', 'deal'] %}
        struct_pack(
            {%- for name, expression in feature_columns(target).items() %}
            {{ name }} := {{ expression }}{{ ',' if not loop.last }}
            {%- endfor %}
        ) as {{ target }}_features,
        {%- endfor %}
    from cleaned as listings
{%- endmacro %}

{% macro comment_query() -%}
    select {{ comment_text('text', "getvariable('rules').entities") }} as text
    from (select {{ as_text('given') }} as text from (select unnest(from_json($1::varchar, '["varchar"]')) as given))
{%- endmacro %}

{% macro json_object(texts) -%}
    { {%- for key, text in texts.items() %}"{{ key }}": "{{ text }}"{{ ', ' if not loop.last }}{% endfor -%} }
{%- endmacro %}
