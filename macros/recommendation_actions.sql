{# What a user can do with a listing, in the order of the library's `Action`. #}
{% macro recommendation_actions() -%}
    ['bought', 'rated', 'viewed']
{%- endmacro %}
