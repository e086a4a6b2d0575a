{# A list of (key, value) for the expressions that are not null. Features in this form need no fixed columns. #}
{% macro known_entries(type, expressions) -%}
    list_filter([
        {%- for key, expression in expressions.items() %}
        struct_pack(key := '{{ key }}', value := ({{ expression }})::{{ type }}){{ ',' if not loop.last }}
        {%- endfor %}
    ], lambda entry: entry.value is not null)
{%- endmacro %}
