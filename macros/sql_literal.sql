{# Users' text reaches SQL only through this macro. #}
{% macro sql_literal(value) -%}
    {%- if value is none -%}
        null
    {%- elif value is mapping -%}
        map({{ sql_literal(value.keys() | list) }}, {{ sql_literal(value.values() | list) }})
    {%- elif value is sequence and value is not string -%}
        [{% for item in value %}{{ sql_literal(item) }}{{ ', ' if not loop.last }}{% endfor %}]
    {%- else -%}
        '{{ value | string | replace("'", "''") }}'
    {%- endif -%}
{%- endmacro %}

{# DuckDB takes every path for a glob, and a project's folder may have a bracket in its name. #}
{% macro path_literal(path) -%}
    {{ sql_literal(path | replace('[', '[[]')) }}
{%- endmacro %}
