{% macro latest_load() -%}
    (select * from stallwise_state.loads order by load_number desc limit 1)
{%- endmacro %}

{# Creates the tables of models/state.yml, and refuses a warehouse in a format that this release does not know. #}
{% macro create_state() %}
    {% set version = graph.sources['source.stallwise.stallwise_state.format'].source_meta.format_version %}
    {% set statements %}
        create schema if not exists stallwise_state;
        {% for table in graph.sources.values() if table.source_name == 'stallwise_state' %}
            create table if not exists stallwise_state.{{ table.name }} (
                {% for column in table.columns.values() %}{{ column.name }} {{ column.data_type }}, {% endfor %}
            );
        {% endfor %}
        insert into stallwise_state.format
        select {{ version }} where not exists (from stallwise_state.format);
    {% endset %}
    {% do run_query(statements) %}
    {% for found in run_query('select version from stallwise_state.format where version > ' ~ version) %}
        {% do refuse(
            'This warehouse is in format ' ~ found.version ~ ', from a later release than this one (format '
            ~ version ~ '). Upgrade Stallwise, or set STALLWISE_WAREHOUSE to another file.'
        ) %}
    {% endfor %}
{% endmacro %}
