{# One row for each entry of `drivers`, with these of its fields beside the driver, its value and its effect. #}
{% macro listing_drivers(scores, fields=[]) -%}
    select
        listing_id,
        unnest(range(1, len(drivers) + 1))::integer as rank,
        unnest(drivers).driver as driver,
        unnest(drivers).value as value,
        unnest(drivers).effect::double as effect
        {%- for field in fields %},
        unnest(drivers).{{ field }} as {{ field }}
        {%- endfor %}
    from {{ scores }}
{%- endmacro %}
