{# How many steps a rating lies above the lowest. The query has rating_scale as `scale`. #}
{% macro rating_steps(rating) -%}
    (({{ rating }} - scale.rating_min) / scale.rating_step)
{%- endmacro %}
