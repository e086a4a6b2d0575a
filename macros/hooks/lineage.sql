{# A pre-hook, which tells a fit of all Stallwise's nodes above it. src/stallwise/warehouse/lineage.py reads it. #}
{% macro describe_lineage() %}
    {% if execute and model.name.startswith('fit_') %}
        {% set nodes = {} %}
        {% for parent in model.depends_on.nodes recursive %}
            {% set node = graph.nodes.get(parent) %}
            {% if node and node.package_name == 'stallwise' and node.name not in nodes %}
                {% do nodes.update({node.name: {'relation': node.relation_name, 'path': node.original_file_path}}) %}
                {% do loop(node.depends_on.get('nodes', [])) %}
            {% endif %}
        {% endfor %}
        {% set lineage = sql_literal(tojson({'project': project_folder(), 'nodes': nodes})) %}
        {# Not as the hook's own SQL, which would begin a transaction. #}
        {% do run_query('set variable stallwise_lineage = ' ~ lineage) %}
    {% endif %}
{% endmacro %}
