{# As the root project, or in one that `stallwise init` made, Stallwise's schemas need no prefix. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- if custom_schema_name is none -%}
        {{ target.schema }}
    {%- elif project_name == 'stallwise' or var('standalone', false) -%}
        {{ custom_schema_name }}
    {%- else -%}
        {{ target.schema }}_stallwise{{ '' if custom_schema_name == 'marts' else '_' ~ custom_schema_name }}
    {%- endif -%}
{%- endmacro %}
