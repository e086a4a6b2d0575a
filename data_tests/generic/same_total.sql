{#
    A total over a result equals one over its source. With `fit`, a skipped analysis must have a total of zero.
    `if_fitted` is for a result that describes the rows at the time of its fit.
#}
{% test same_total(model, total, source, source_total, fit=none, if_fitted=false) %}
    with totals as (
        select
            (select coalesce({{ total }}, 0) from {{ model }}) as found,
            (
                select coalesce({{ source_total }}, 0) from {{ source }}
                {% if fit %} where (select model_run_id is not null from {{ fit }}) {% endif %}
            ) as expected
    )

    select * from totals where abs(found - expected) > 1e-9 * abs(expected)
    {% if if_fitted %} and (select status = 'fitted' from {{ fit }}) {% endif %}
{% endtest %}
