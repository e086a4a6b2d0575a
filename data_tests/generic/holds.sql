{# Fails for a row where a condition is false or null. #}
{% test holds(model, conditions) %}
    select *
    from {{ model }}
    where {% for condition in conditions %}({{ condition }}) is not true{{ ' or ' if not loop.last }}{% endfor %}
{% endtest %}
