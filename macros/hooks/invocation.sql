{# What only Jinja can see of a command, as a SQL literal of JSON for src/stallwise/warehouse/invocation.py. #}
{% macro describe_invocation(results=[], staged=none) %}
    {% set outcomes = [] %}
    {% for result in results %}
        {% do outcomes.append({
            'unique_id': result.node.unique_id, 'status': result.status,
            'message': result.message if result.status == 'error' else none
        }) %}
    {% endfor %}
    {{ return(sql_literal(tojson({
        'command': flags.WHICH,
        'is_standalone': is_standalone(),
        'project': project_folder(),
        'settings_relation': settings_node().relation_name,
        'given_vars': given_vars(),
        'command_line_vars': invocation_args_dict.get('vars', {}) | list,
        'root_project': invocation_args_dict.get('project_dir', '.'),
        'selected': selected_nodes(),
        'nodes': described_nodes() if results else [],
        'results': outcomes,
        'staged': staged,
        'marts_schema': graph.nodes['model.stallwise.model_runs'].schema,
    }))) }}
{% endmacro %}

{% macro described_nodes() %}
    {% set nodes = [] %}
    {% for node in graph.nodes.values() if node.package_name == 'stallwise'
        and node.resource_type in ('model', 'test') %}
        {% set columns, stored_macro = {}, node.config.meta.get('stored_macro') %}
        {% for column in node.columns.values() %}{% do columns.update({column.name: column.description}) %}{% endfor %}
        {% set test = node.get('test_metadata') or {} %}
        {% do nodes.append({
            'unique_id': node.unique_id, 'name': node.name, 'resource_type': node.resource_type,
            'folders': node.fqn[1:3], 'parents': node.depends_on.nodes, 'attached_node': node.get('attached_node'),
            'relation': node.relation_name, 'materialized': node.config.materialized,
            'description': node.description, 'column_descriptions': columns,
            'stored_macro': stallwise[stored_macro]('marts') if stored_macro else none,
            'key': test.kwargs.columns if test.get('name') == 'unique_key' else none,
        }) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}

{% macro project_folder() %}
    {{ return(graph.nodes['seed.stallwise.quality_thresholds'].root_path) }}
{% endmacro %}

{% macro settings_node() %}
    {{ return(graph.nodes['model.stallwise.build_settings']) }}
{% endmacro %}

{% macro selected_nodes(kind='') %}
    {% set nodes = [] %}
    {% for node in selected_resources if node.startswith(kind) and node.split('.')[1] == 'stallwise' %}
        {% do nodes.append(node) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}

{% macro skips_build_settings() %}
    {{ return(flags.WHICH == 'test' or settings_node().unique_id not in selected_resources) }}
{% endmacro %}

{% macro is_standalone() %}
    {{ return(project_name == 'stallwise' or var('standalone', false) is true) }}
{% endmacro %}

{# As YAML, which unlike JSON has dates. A host project's other vars are none of Stallwise's business. #}
{% macro given_vars() %}
    {% set given = {} %}
    {% for name in settings_node().columns %}
        {% if name in invocation_args_dict.get('vars', {}) or given_setting(name) is not none %}
            {% do given.update({name: given_setting(name)}) %}
        {% endif %}
    {% endfor %}
    {{ return(toyaml(given, sort_keys=true)) }}
{% endmacro %}

{# var() would run any Jinja in a path or a column name. #}
{% macro given_setting(name) %}
    {% set command_line = invocation_args_dict.get('vars', {}) %}
    {{ return(command_line[name] if name in command_line else var(name, none)) }}
{% endmacro %}
