{#
    The queries that stallwise.open runs on a draft or a comment, made of the macros of staging and of the features.
    Each takes its rows as JSON in $1, and $rules stands for the row that it is stored in.

    DuckDB plans a prepared query anew in each call if it reads a table or a variable, or converts a time zone. That takes
    forty times as long as running it. So none reads any, and times have a small query of their own.
#}
{% macro time_query() -%}
    select
        case when isfinite(utc_time) then ({{ local_time('utc_time', '$rules.time_zone') }})::varchar end as local_time,
        {{ is_unreadable('given', 'utc_time') }} as is_unreadable
    from (select given, {{ as_timestamp('given', '$rules.time_zone') }} as utc_time from ({{ given_texts() }}))
{%- endmacro %}

{% macro draft_query() -%}
    {%- set shape = {'line': 'bigint', 'listed_locally_at': 'timestamp', 'other_columns': 'map(varchar, varchar)'} -%}
    {%- for column in input_layouts().listings.columns %}{% do shape.update({column: 'varchar'}) %}{% endfor -%}
    with given as (
        select unnest(draft), null as file, null as parse_error, null as left_out
        from (select unnest(from_json($1::varchar, '[{{ json_object(shape) }}]')) as draft)
    ),

    typed as (
        select
            {{ typed_columns('listings', but=['listed_at', 'sold_at', 'is_active', 'deal_outcome']) }},
            listed_locally_at,
            other_columns,
            $rules as settings,
            $rules as html
        from given
    ),

    converted as (
        select
            *,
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
            $rules as used,
            struct_pack(listed_locally_at) as states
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
    select {{ comment_text('text', '$rules.entities') }} as text
    from (select {{ as_text('given') }} as text from ({{ given_texts() }}))
{%- endmacro %}

{% macro given_texts() -%}
    select unnest(from_json($1::varchar, '["varchar"]')) as given
{%- endmacro %}

{% macro json_object(texts) -%}
    { {%- for key, text in texts.items() %}"{{ key }}": "{{ text }}"{{ ', ' if not loop.last }}{% endfor -%} }
{%- endmacro %}
