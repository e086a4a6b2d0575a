{# Bins that depend on no other row, so that two days' profiles can be compared. Each is a fifth wider than the last. #}
{% macro size_bin(number) -%}
    (sign({{ number }}) * floor(4 * log2(1 + abs({{ number }}))))::integer::varchar
{%- endmacro %}

{% macro label_bin(label) -%}
    ({{ stable_hash(label) }} % 64)::varchar
{%- endmacro %}

{% macro share_bin(share) -%}
    floor(10 * least({{ share }}, 0.99))::integer::varchar
{%- endmacro %}
