{#
    DuckDB spills to disk beyond its limit, and Python needs the rest. The limit is the whole process's, so a host project
    keeps its own unless memory_gb is set. No test reads a var, so this takes the setting of the latest build.
#}
{% macro limit_memory() %}
    {% set stored %}
        from duckdb_columns()
        where database_name = current_database() and schema_name = 'stallwise_state' and column_name = 'memory_gb'
    {% endset %}
    {% if run_query(stored) | length %}
        {% set query %}
            select least(parse_formatted_bytes(current_setting('memory_limit')), coalesce(
                (0.45e9 * memory_gb)::bigint,
                case when {{ true if is_standalone() else false }} then 1800000000 * greatest(2, current_setting('threads')) end
            )) || 'B'
            from stallwise_state.settings
        {% endset %}
        {% do run_query('set memory_limit = ' ~ sql_literal(run_query(query)[0][0])) %}
    {% endif %}
{% endmacro %}

{% macro explain_lack_of_memory(results) %}
    {% for result in results if result.node.package_name == 'stallwise' and 'Out of Memory' in (result.message or '') %}
        {% do log('Stallwise: DuckDB ran out of memory in ' ~ result.node.name ~ '. Raise memory_gb.', info=true) %}
    {% endfor %}
{% endmacro %}
