{% macro end_run(results) %}
    {% if is_building() %}
        {% set built, unbuilt = [], [] %}
        {% for result in results if result.node.resource_type == 'model'
            and result.node.fqn[:2] == ['stallwise', 'marts'] and result.node.config.materialized == 'table' %}
            {% do (built if result.status == 'success' else unbuilt).append(result.node) %}
        {% endfor %}
        {% do stamp_marts(built) %}
        {# Until an analysis has run on the new data nothing is mixed, so bad input alone costs no result. #}
        {% if built | rejectattr('fqn.2', 'eq', 'inputs') | list %}
            {% do clear_other_datasets(unbuilt) %}
        {% endif %}
        {% if results | selectattr('node.name', 'in', ['model_runs', 'model_metrics'])
            | selectattr('status', 'eq', 'success') | list | length < 2 %}
            {% do ensure_run_views() %}
        {% endif %}
    {% endif %}
    {% if execute and flags.WHICH in ('run', 'build', 'test', 'retry') %}
        {% do explain_lack_of_memory(results) %}
        {% do finish_run(results) %}
    {% endif %}
{% endmacro %}

{% macro stamp_marts(marts) %}
    {% set names = sql_literal(marts | map(attribute='name') | list) ~ '::varchar[]' %}
    {% set statements %}
        delete from stallwise_state.mart_builds where list_contains({{ names }}, mart);
        insert into stallwise_state.mart_builds select unnest({{ names }}), load_number from {{ latest_load() }};
    {% endset %}
    {% do run_query(statements) %}
{% endmacro %}

{# dbt leaves the old table in place when a model fails or is skipped, which would pass for a result of the new data. #}
{% macro clear_other_datasets(unbuilt) %}
    {% set query %}
        select mart, dataset
        from stallwise_state.mart_builds inner join stallwise_state.loads using (load_number)
        where dataset != (select dataset from {{ latest_load() }})
        order by mart
    {% endset %}
    {% set left = [] %}
    {% for stale in run_query(query) %}
        {% for node in unbuilt if node.name == stale.mart and adapter.get_relation(node.database, node.schema, node.alias) %}
            {% do run_query('delete from ' ~ node.relation_name) %}
            {% do stamp_marts([node]) %}
            {% do log('Stallwise: emptied ' ~ node.name ~ ', which held results of ' ~ stale.dataset, info=true) %}
        {% else %}
            {% do left.append(stale.mart) %}
        {% endfor %}
    {% endfor %}
    {% if left %}
        {% do log('Stallwise: not selected, and still from another data set: ' ~ left | join(', '), info=true) %}
    {% endif %}
{% endmacro %}

{# These two come last in the graph, so a failed fit or a `--select` would leave a new warehouse without them. #}
{% macro ensure_run_views() %}
    {% set schema = adapter.quote(graph.nodes['model.stallwise.model_runs'].schema) %}
    {% set statements %}
        create schema if not exists {{ schema }};
        create or replace view {{ schema }}.model_runs as {{ current_runs() }};
        create or replace view {{ schema }}.model_metrics as {{ current_metrics() }};
    {% endset %}
    {% do run_query(statements) %}
{% endmacro %}
