{# On a fit node. Returns the chosen method's main held-out score if the trivial baseline's is better. #}
{% test beats_baseline(model) %}
    {{ config(severity='warn') }}
    with scores as (
        select metrics.*
        from {{ source('stallwise_state', 'current_metrics') }} as metrics
        inner join {{ model }} as run on metrics.run_id = run.model_run_id
        where metrics.is_primary
    )

    select chosen.method, chosen.metric, chosen.value, baseline.value as baseline_value
    from scores as chosen
    cross join scores as baseline
    where
        chosen.is_chosen
        and baseline.is_baseline
        and (
            isnan(chosen.value)
            or case when chosen.higher_is_better then chosen.value < baseline.value else chosen.value > baseline.value end
        )
{% endtest %}
