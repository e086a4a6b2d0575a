{# Hands the run's results and the graph to the plugin, which keeps the ledger and publishes. #}
{% macro finish_run(results) %}
    {% set passed = {} %}
    {% for result in results if result.node.package_name == 'stallwise'
        and result.node.resource_type in ('model', 'test', 'unit_test') %}
        {% do passed.update({result.node.unique_id: result.status in ('success', 'pass', 'warn')}) %}
    {% endfor %}
    {% set has_state = passed and run_query(
        "from duckdb_columns() where schema_name = 'stallwise_state' and column_name = 'publish'"
    ) | length %}
    {% if has_state %}
        {% set asked = run_query("select if(is_check, 'none', publish) from stallwise_state.settings")[0][0] %}
        {% set format = asked if asked != 'auto' else ('duckdb' if is_standalone() else 'none') %}
        {% if run_query("from duckdb_functions() where function_name = 'stallwise_finish_run'") | length %}
            {% set run = dict(ledger_graph(), results=passed, format=format, has_tested=flags.WHICH != 'run') %}
            {% set message = run_query('select stallwise_finish_run(' ~ sql_literal(tojson(run)) ~ ')')[0][0] %}
            {% do log('Stallwise: ' ~ message, info=true) if message %}
        {% elif format != 'none' %}
            {% set advice = 'To publish, add `plugins: [{module: stallwise.plugin}]` to the output in profiles.yml.' %}
            {% do log('Stallwise: ' ~ advice, info=true) if asked == 'auto' else refuse(advice) %}
        {% endif %}
    {% endif %}
{% endmacro %}

{% macro ledger_graph() %}
    {% set models, marts = {}, {} %}
    {% set nodes = graph.nodes.values() | selectattr('package_name', 'eq', 'stallwise') | list %}
    {% set macros = {
        'listing_ratings': create_probability_better('marts', 'listing'),
        'shop_ratings': create_probability_better('marts', 'shop'),
        'price_regression_designs': create_price_what_if('marts'),
        'shop_links': create_shop_chain('marts'),
    } %}
    {% for node in nodes if node.resource_type == 'model' %}
        {% do models.update({node.unique_id: {'parents': node.depends_on.nodes, 'tests': []}}) %}
        {% if node.fqn[1] == 'marts' %}
            {% set columns = {} %}
            {% for column in node.columns.values() %}
                {% do columns.update({column.name: column.description}) %}
            {% endfor %}
            {% do marts.update({node.name: {
                'node': node.unique_id, 'relation': node.relation_name, 'description': node.description,
                'columns': columns, 'macro': macros.get(node.name)
            }}) %}
        {% endif %}
    {% endfor %}
    {# A singular test guards the one model that it reads, or else the marts among them. #}
    {% for test in nodes if test.resource_type == 'test' %}
        {% for node in ([test.attached_node] if test.get('attached_node') else test.depends_on.nodes)
            if node in models and (test.get('attached_node') or test.depends_on.nodes | length == 1
            or graph.nodes[node].name in marts) %}
            {% do models[node].tests.append(test.unique_id) %}
        {% endfor %}
    {% endfor %}
    {{ return({'models': models, 'marts': marts}) }}
{% endmacro %}

{% macro strike_out_selected() %}
    {% set nodes = sql_literal(selected_resources | list) %}
    {% do run_query('delete from stallwise_state.node_results where list_contains(' ~ nodes ~ ', node)') %}
{% endmacro %}
