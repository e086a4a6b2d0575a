{# A file passes through a temporary table, which DuckDB would keep whole in memory although spilling costs no time. #}
{% macro limit_memory_for_reading() -%}
    set variable usual_memory = current_setting('memory_limit');
    set memory_limit = least(
        parse_formatted_bytes(getvariable('usual_memory')), 250000000 * greatest(4, current_setting('threads'))
    ) || 'B'
{%- endmacro %}

{% macro restore_memory_limit() -%}
    {# DuckDB cuts the limit to one decimal, so that 18.3 GiB, once set, shows as 18.2. 18.301 shows as 18.3. -#}
    set memory_limit = regexp_replace(getvariable('usual_memory'), '(\.\d)', '\101')
{%- endmacro %}
