{# A setting's list of column names, spelled as attributes are. #}
{% macro attribute_names(setting) -%}
    list_transform({{ setting }}, lambda name: trim(regexp_replace(lower(name), '[^\pL\pN]+', '_', 'g'), '_'))
{%- endmacro %}
