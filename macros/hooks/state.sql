{% macro latest_load() -%}
    (select * from stallwise_state.loads order by load_number desc limit 1)
{%- endmacro %}

{# Creates the tables of models/state.yml, migrates those of an earlier format, and refuses a later one. #}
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
    {% if run_query('from stallwise_state.format where version = 1') | length %}
        {% do run_query(migration_from_format_1()) %}
    {% endif %}
{% endmacro %}

{% macro migration_from_format_1() %}
    alter table stallwise_state.runs add column if not exists model_run_id integer;
    alter table stallwise_state.runs add column if not exists data_fingerprint varchar;
    alter table stallwise_state.runs add column if not exists recipe_fingerprint varchar;
    alter table stallwise_state.runs add column if not exists format_version integer;
    alter table stallwise_state.runs add column if not exists library_versions varchar;
    update stallwise_state.runs set format_version = 1, model_run_id = case when status = 'fitted' then run_id end;
    update stallwise_state.format set version = 2;
{% endmacro %}

{% macro check_pinned_runs(run_ids) %}
    {% set query %}
        select pinned from unnest({{ sql_literal(run_ids) }}::varchar[]) as given (pinned)
        where pinned not in (
            select run_id::varchar from stallwise_state.runs
            where format_version = (from stallwise_state.format)
                and run_id in (select run_id from stallwise_state.stored_models)
        )
    {% endset %}
    {% for missing in (run_query(query) if run_ids else []) %}
        {% do refuse(
            'pinned_runs names ' ~ missing.pinned ~ ', which has no stored model that this release can score with. '
            ~ 'Choose a run_id from model_runs where is_stored and format_version is the latest.'
        ) %}
    {% endfor %}
{% endmacro %}
