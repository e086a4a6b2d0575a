{# A total over a result equals one over its source. With `fit`, a skipped analysis must have a total of zero. #}
{% test same_total(model, total, source, source_total, fit=none) %}
    with totals as (
        select
            (select coalesce({{ total }}, 0) from {{ model }}) as found,
            (
                select coalesce({{ source_total }}, 0) from {{ source }}
                {% if fit %} where (select status != 'skipped' from {{ fit }}) {% endif %}
            ) as expected
    )

    select * from totals where abs(found - expected) > 1e-9 * abs(expected)
{% endtest %}
