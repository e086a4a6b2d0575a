{# A file passes through a temporary table, which DuckDB would keep whole in memory although spilling costs no time. #}
{% macro limit_memory_for_reading() -%}
    set variable usual_memory = current_setting('memory_limit');
    set memory_limit = least(
        parse_formatted_bytes(getvariable('usual_memory')), 250000000 * greatest(4, current_setting('threads'))
    ) || 'B'
{%- endmacro %}

{% macro restore_memory_limit() -%}
    set memory_limit = getvariable('usual_memory')
{%- endmacro %}
