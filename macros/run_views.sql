{# The state tables are named without their database, so that these views survive a renamed warehouse file. #}
{% macro current_runs() -%}
    select
        runs.run_id,
        split_part(runs.analysis, '.', 1) as analysis,
        runs.status,
        runs.reason,
        runs.method,
        runs.seconds,
        runs.run_at,
        runs.run_id = max(runs.run_id) over (partition by runs.analysis) as is_latest,
        loads.dataset,
        loads.input_fingerprint,
        nullif(split_part(runs.analysis, '.', 2), '') as part,
        runs.model_run_id,
        runs.run_id in (select run_id from stallwise_state.stored_models) as is_stored,
        runs.data_fingerprint,
        runs.format_version,
        runs.library_versions
    from stallwise_state.runs
    inner join stallwise_state.loads on runs.load_number = loads.load_number
    where loads.dataset = (select latest.dataset from {{ latest_load() }} as latest)
{%- endmacro %}

{% macro current_metrics() -%}
    select
        runs.analysis,
        metrics.method,
        metrics.metric,
        metrics.value,
        metrics.is_chosen,
        metrics.is_baseline,
        metrics.is_primary,
        metrics.higher_is_better,
        metrics.run_id,
        runs.part
    from stallwise_state.metrics
    inner join ({{ current_runs() }}) as runs on metrics.run_id = runs.model_run_id
    where runs.is_latest
{%- endmacro %}

{% macro after_every_fit() -%}
    {%- for analysis in [
        'ratings', 'prices', 'price_suggestions', 'price_regressions', 'deals', 'topics', 'similar_listings', 'toxicity',
        'recommendations', 'shops'
    ] -%}
        {%- do ref('stallwise', 'fit_' ~ analysis) -%}
    {%- endfor -%}
{%- endmacro %}
