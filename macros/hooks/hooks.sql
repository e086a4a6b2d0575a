{#
    The library does the work of the hooks (src/stallwise/warehouse/hooks.py). They also fire for `dbt compile` and for a
    host project's own models, and then do nothing.
#}
{% macro start_run() %}
    {% if execute and flags.WHICH in ('run', 'build', 'test') and selected_nodes() and skips_build_settings() %}
        {% do refuse_changed_vars() if flags.WHICH != 'test' and selected_nodes('model.') %}
        {% do call_library('stallwise_resume_build') %}
    {% endif %}
{% endmacro %}

{% macro end_run(results) %}
    {% set own_results = results | selectattr('node.package_name', 'eq', 'stallwise')
        | selectattr('node.resource_type', 'in', ['model', 'test', 'unit_test']) | list %}
    {% if execute and flags.WHICH in ('run', 'build', 'test') and own_results %}
        {% do call_library('stallwise_end_build', own_results) %}
    {% endif %}
{% endmacro %}

{# A pre-hook of every model. `dbt retry` tells the start hook nothing of what it will build. #}
{% macro check_retry() %}
    {% if execute and not selected_resources and model.name != 'build_settings' %}
        {% do refuse_changed_vars() %}
    {% endif %}
{% endmacro %}

{# The plugin or the model build_settings has registered the function, if either has run. #}
{% macro call_library(function, results=[]) %}
    {% if run_query("from duckdb_functions() where function_name = '" ~ function ~ "'") | length %}
        {% set problem = run_query('select ' ~ function ~ '(' ~ describe_invocation(results) ~ ')')[0][0] %}
        {% do refuse(problem) if problem %}
    {% endif %}
{% endmacro %}

{% macro refuse_changed_vars() %}
    {% set node = settings_node() %}
    {% set query = 'from ' ~ node.relation_name ~ ' where given_vars = ' ~ sql_literal(given_vars()) %}
    {% if not adapter.get_relation(node.database, node.schema, node.alias) or not run_query(query) | length %}
        {% do refuse(
            'This run skips the model build_settings, so it needs the vars of the last run that built it. Pass the '
            ~ 'same vars, or to change them select a table with all that it needs, as in --select +TABLE.'
        ) %}
    {% endif %}
{% endmacro %}

{% macro refuse(message) %}
    {% do exceptions.raise_compiler_error('Stallwise: ' ~ message) %}
{% endmacro %}
