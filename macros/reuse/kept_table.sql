{#
    As dbt's `table`, but a table stays as it is while all that it is made from does. macros/reuse/versions.sql says when.
    Hooks outside the transaction run either way, since the change gate is one.
#}
{% materialization kept_table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {% set existing, target = load_cached_relation(this), this.incorporate(type='table') %}
    {% do run_hooks(pre_hooks, inside_transaction=false) %}
    {#- `stallwise check` throws its warehouse away. #}
    {% set is_kept = not env_var('STALLWISE_CHECK_ONLY', '') %}
    {% set recipe, is_current = stallwise.look_up_recipe(existing) if is_kept else (none, false) %}

    {% if is_current %}
        {% do store_raw_result('main', message='UNCHANGED', code='UNCHANGED', rows_affected=0) %}
    {% else %}
        {% set draft = make_intermediate_relation(target) %}
        {% do drop_relation_if_exists(load_cached_relation(draft)) %}
        {% do run_hooks(pre_hooks, inside_transaction=true) %}
        {% call statement('main', language=model.language) -%}
            {{- create_table_as(false, draft, compiled_code, model.language) }}
        {%- endcall %}
        {% call statement('replace') %}
            {% if existing %}drop {{ existing.type }} {{ existing }};{% endif %}
            alter table {{ draft }} rename to {{ adapter.quote(target.identifier) }}
        {% endcall %}
        {% do adapter.cache_dropped(existing) if existing %}
        {% do run_hooks(post_hooks, inside_transaction=true) %}
        {% do persist_docs(target, model) %}
        {% do adapter.commit() %}
        {% do stallwise.record_version(recipe) if is_kept %}
    {% endif %}

    {% do run_hooks(post_hooks, inside_transaction=false) %}
    {{ return({'relations': [target]}) }}
{% endmaterialization %}
