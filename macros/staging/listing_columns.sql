{# From the typed `listings` with their converted_price, `settings` and `html`. Builds and drafts share it. #}
{% macro cleaned_listing_columns() -%}
    {{ plain_text('listings.title', 'html.entities') }} as title,
    {{ plain_text('listings.description', 'html.entities') }} as description,
    {{ category_path('listings.category') }} as category,
    case
        when coalesce(listings.converted_price >= settings.price_min, listings.price > 0) then listings.converted_price
    end as price
{%- endmacro %}

{# The entries of a map of text that have a value, trimmed. #}
{% macro filled_entries(map) -%}
    list_filter(
        list_transform(
            map_entries({{ map }}), lambda entry: struct_pack(key := entry.key, value := {{ as_text('entry.value') }})
        ),
        lambda entry: entry.value is not null
    )
{%- endmacro %}

{% macro first_of_each_key(entries) -%}
    list_sort(list_distinct(list_transform(
        {{ entries }}, lambda entry: list_filter({{ entries }}, lambda other: other.key = entry.key)[1]
    )))
{%- endmacro %}

{# Levels joined by a slash. Where > joins them, a slash is part of a name, and becomes a dash. #}
{% macro category_path(column) -%}
    {%- set arrow = '>|&gt;|›|»' -%}
    nullif(trim(regexp_replace(
        replace(case
            when regexp_matches({{ column }}, '{{ arrow }}')
                then regexp_replace(replace({{ column }}, '/', '-'), '{{ arrow }}', '/', 'g')
            else {{ column }}
        end, '&amp;', '&'),
        '\s*/[\s/]*', '/', 'g'
    ), '/'), '')
{%- endmacro %}
