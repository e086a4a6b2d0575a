{% macro listing_drivers(scores) -%}
    select
        listing_id,
        unnest(range(1, len(drivers) + 1))::integer as rank,
        unnest(drivers).driver as driver,
        unnest(drivers).value as value,
        unnest(drivers).effect::double as effect
    from {{ scores }}
{%- endmacro %}
