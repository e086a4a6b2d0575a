{#
    The library does the work of the hooks (src/stallwise/warehouse/hooks.py). They also fire for `dbt compile` and for a
    host project's own models, and then do nothing.
#}
{% macro start_run() %}
    {% if execute and flags.WHICH in ('run', 'build', 'test') and selected_nodes() and skips_build_settings() %}
        {% do refuse_changed_vars() if flags.WHICH != 'test' and selected_nodes('model.') %}
        {% do resume_build() %}
    {% endif %}
{% endmacro %}

{% macro end_run(results) %}
    {% set own_results = results | selectattr('node.package_name', 'eq', 'stallwise')
        | selectattr('node.resource_type', 'in', ['model', 'test', 'unit_test']) | list %}
    {% if execute and flags.WHICH in ('run', 'build', 'test') and own_results %}
        {{ fail_with(call_library('stallwise_end_build', own_results)) }}
    {% endif %}
{% endmacro %}

{# A pre-hook of every model. `dbt retry` tells the start hook nothing of what it will build. #}
{% macro check_retry() %}
    {% if execute and not selected_resources and model.name != 'build_settings' %}
        {% do refuse_changed_vars() %}
        {% do resume_build() %}
    {% endif %}
{% endmacro %}

{% macro resume_build() %}
    {% set problem = call_library('stallwise_resume_build') %}
    {% do refuse(problem) if problem %}
{% endmacro %}

{# A post-hook of the staging models, which stops whatever is made from an input that has changed sharply. #}
{% macro check_changes() %}
    {% if execute and model.name.startswith('stg_') and model.name[4:] in input_layouts() %}
        {{ fail_with(call_library('stallwise_check_changes', staged=[model.name[4:], this.render()])) }}
    {% endif %}
{% endmacro %}

{# Returns why the command must fail, if it must. The plugin or the model build_settings registers the function. #}
{% macro call_library(function, results=[], staged=none) %}
    {% if run_query("from duckdb_functions() where function_name = '" ~ function ~ "'") | length %}
        {{ return(run_query('select ' ~ function ~ '(' ~ describe_invocation(results, staged) ~ ')')[0][0]) }}
    {% endif %}
    {{ return('') }}
{% endmacro %}

{# As SQL, since dbt reports an exception in its end hook as a keyboard interrupt. #}
{% macro fail_with(problem) %}
    {{ return('select error(' ~ sql_literal('Stallwise: ' ~ problem) ~ ')' if problem else '') }}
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
