{# Hooks also fire for `dbt test`, for `dbt compile` and for a host project's own models. #}
{% macro is_building() %}
    {% if not execute or flags.WHICH not in ('run', 'build', 'retry') %}
        {{ return(false) }}
    {% endif %}
    {% for node in selected_resources if node.startswith('model.stallwise.') %}
        {{ return(true) }}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}

{# Everything that can refuse a run does so here, before a model is touched. #}
{% macro start_run() %}
    {% if is_building() %}
        {% set settings = checked_settings() %}
        {% do create_state() %}
        {% if is_demo(settings) %}
            {% do protect_real_warehouse() %}
        {% endif %}
        {% do check_pinned_runs(settings.pinned_runs) %}
        {% do write_settings(settings) %}
        {% do strike_out_selected() %}
    {% endif %}
    {% if is_building() or (execute and flags.WHICH == 'test' and is_standalone()) %}
        {% do limit_memory() %}
    {% endif %}
{% endmacro %}

{% macro is_standalone() %}
    {{ return(project_name == 'stallwise' or var('standalone', false)) }}
{% endmacro %}

{% macro is_demo(settings) %}
    {% for name, value in settings.items() if names_an_input(name) and value is not none %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}

{% macro protect_real_warehouse() %}
    {% for load in run_query('select dataset from ' ~ latest_load() ~ ' where not is_demo') %}
        {% do refuse(
            'This warehouse holds the data set ' ~ load.dataset ~ ', and no data_dir was given, so this run would '
            ~ "replace it with the demo. Pass --vars '{data_dir: DIR}', or set STALLWISE_WAREHOUSE to another file "
            ~ 'to build the demo there.'
        ) %}
    {% endfor %}
{% endmacro %}

{% macro refuse(message) %}
    {% do exceptions.raise_compiler_error('Stallwise: ' ~ message) %}
{% endmacro %}
