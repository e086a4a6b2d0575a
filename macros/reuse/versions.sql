{#
    A kept table's recipe is a hash of its code, of build_settings.build_key and of its parents' versions. It is null
    where one of those is not known. A version changes whenever the table's rows may have.
#}
{% macro look_up_recipe(existing) %}
    {% set versions = ['(select build_key from ' ~ settings_node().relation_name ~ ')'] %}
    {% for parent in model.depends_on.nodes | sort recursive %}
        {% set node = graph.nodes.get(parent) %}
        {% if node and node.config.materialized == 'view' %}
            {% do versions.append(view_definition(node)) %}
            {#- Only a view reads the state, which has no versions. #}
            {% do versions.append('null') if node.sources %}
            {% do loop(node.depends_on.nodes | sort) %}
        {% elif node and node.name != 'build_settings' %}
            {% do versions.append(version_of(node)) %}
        {% endif %}
    {% endfor %}
    {% set may_stay = existing and existing.is_table and not should_full_refresh() %}
    {% set query %}
        with wanted as (select md5('{{ code_key() }}' || {{ versions | unique | join(" || ':' || ") }}) as recipe)
        select
            recipe,
            exists (
                from stallwise_state.table_versions as built
                where built.relation = {{ sql_literal(model.relation_name) }} and built.recipe = wanted.recipe
                    and built.row_count = {{ '(select count(*) from ' ~ this ~ ')' if may_stay else 'null' }}
            )
        from wanted;
    {% endset %}
    {% set recipe, is_current = run_query(query).rows[0] %}
    {#- So that a table whose build fails or is killed has no version. #}
    {% do run_query(forget_version()) if not is_current %}
    {{ return((recipe, is_current)) }}
{% endmacro %}

{# A small table's version is a hash of its rows, so that what follows from it stays if it comes out the same.
   The library writes a key of their content into the raw and the scored tables. #}
{% macro record_version(recipe) %}
    {% set most_hashed_rows = 10000 %}
    {% set column = {'raw': 'file_key', 'scored': 'score_key'}.get(model.name.partition('_')[0]) %}
    {% set query %}
        insert into stallwise_state.table_versions
        select
            {{ sql_literal(model.relation_name) }},
            {{ sql_literal(recipe) if recipe else 'null' }},
            count(*),
            '{{ code_key() }}' ||
            {% if column and not (flags.EMPTY or flags.SAMPLE) %}
                {{ hash_of_rows('(select distinct ' ~ column ~ ' from ' ~ this ~ ')') }}
            {% else %}
                case
                    when count(*) > {{ most_hashed_rows }} then uuid()::varchar
                    else {{ hash_of_rows('(from ' ~ this ~ ' limit ' ~ most_hashed_rows ~ ')') }}
                end
            {% endif %}
        from {{ this }}
    {% endset %}
    {% do run_query(query) %}
{% endmacro %}

{% macro code_key() -%}
    {{ local_md5([compiled_code, model.description, model.columns, pre_hooks, post_hooks] | string) }}
{%- endmacro %}

{% macro forget_version() -%}
    delete from stallwise_state.table_versions where relation = {{ sql_literal(model.relation_name) }}
{%- endmacro %}

{# Of Stallwise's other tables, which are small and are built every time, it is a hash of the rows. #}
{% macro version_of(node) -%}
    {%- if node.config.materialized == 'kept_table' -%}
        (select max(version) from stallwise_state.table_versions where relation = {{ sql_literal(node.relation_name) }})
    {%- elif node.name.startswith('fit_') -%}
        {{ hash_of_rows('(select model_run_id from ' ~ node.relation_name ~ ')') }}
    {%- else -%}
        {{ hash_of_rows(node.relation_name) }}
    {%- endif -%}
{%- endmacro %}

{% macro hash_of_rows(rows) -%}
    (select coalesce(sum(hash(md5(to_json(hashed)))), 0)::varchar from {{ rows }} as hashed)
{%- endmacro %}

{% macro view_definition(node) -%}
    (
        select max(sql) from duckdb_views()
        where (schema_name, view_name) = ({{ sql_literal(node.schema) }}, {{ sql_literal(node.alias) }})
    )
{%- endmacro %}
