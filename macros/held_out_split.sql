{# A number from a key that no DuckDB release or row order changes, as `hash()` may. #}
{% macro stable_hash(key) -%}
    md5_number_lower({{ key }})
{%- endmacro %}

{#
    70% train, 10% validation, 20% test: the latest rows are held out where there are dates, and a
    hash decides among equal or absent dates. Rows with the same date and key stay together.
#}
{% macro held_out_split(key, date='null::date') -%}
    case floor(10 * percent_rank() over (order by {{ date }} nulls first, {{ stable_hash(key) }}))
        when 7 then 'validation'
        when 8 then 'test'
        when 9 then 'test'
        when 10 then 'test'
        else 'train'
    end
{%- endmacro %}
