{% macro declared_settings() %}
    {{ return(graph.sources['source.stallwise.stallwise_settings.settings'].columns) }}
{% endmacro %}

{# Every setting's value: the user's or its default. Stops at the first that is unknown or ill-typed. #}
{% macro checked_settings() %}
    {% set command_line = invocation_args_dict.get('vars', {}) %}
    {% if is_standalone() %}
        {% do refuse_unknown_settings((command_line | list) + project_var_names()) %}
    {% endif %}

    {% set preset = read_preset(given_setting('preset')) %}
    {% do refuse_unknown_settings(preset.get('settings') or {}) %}
    {% set settings = {'preset_definition': tojson(preset), 'given_settings': []} %}
    {% for name, declared in declared_settings().items() %}
        {% set given = given_setting(name) %}
        {% do settings.given_settings.append(name) if given is not none %}
        {% set value = (preset.get('settings') or {}).get(name) if given is none else given %}
        {% if value is none and name in command_line and names_an_input(name) %}
            {# An empty shell variable must not turn into the demo. #}
            {% do refuse('The setting ' ~ name ~ ' is empty. Give it a path, or leave it out.') %}
        {% endif %}
        {% set expected = setting_problem(value, declared.data_type, declared.meta) if value is not none %}
        {% if expected %}
            {% do refuse('The setting ' ~ name ~ ' must be ' ~ expected ~ ', not "' ~ value ~ '".') %}
        {% endif %}
        {% do settings.update({name: declared.meta.get('default') if value is none else value}) %}
    {% endfor %}
    {% do check_rating_scale(settings) %}
    {% do check_input_places(settings) %}
    {% if settings.engine == 'spark' and not settings.spark_address %}
        {% do refuse('engine is spark, which needs spark_address: a master, or a Spark Connect address.') %}
    {% endif %}
    {{ return(settings) }}
{% endmacro %}

{# var() would run any Jinja in a path or a column name. #}
{% macro given_setting(name) %}
    {% set command_line = invocation_args_dict.get('vars', {}) %}
    {{ return(command_line[name] if name in command_line else var(name, none)) }}
{% endmacro %}

{% macro names_an_input(name) %}
    {% set parts = name.rsplit('_', 1) %}
    {{ return(name == 'data_dir' or (parts[0] in input_names() and parts[-1] in ('path', 'table', 'model'))) }}
{% endmacro %}

{% macro check_input_places(settings) %}
    {% for input in input_names() %}
        {% set places = [input ~ '_path', input ~ '_table', input ~ '_model'] %}
        {% set given = settings.given_settings | select('in', places) | list %}
        {% if given | length > 1 %}
            {% do refuse(given | join(' and ') ~ ' are both set. Keep one.') %}
        {% endif %}
    {% endfor %}
    {% for name in settings.seed_paths or {} if 'seed.stallwise.' ~ name not in graph.nodes %}
        {% do refuse('seed_paths names ' ~ name ~ ', which is not a file of seeds/.') %}
    {% endfor %}
    {% if settings.preset and is_demo(settings) %}
        {% do refuse('A preset needs data_dir, the folder of the download.') %}
    {% endif %}
{% endmacro %}

{# Jinja cannot list the vars of dbt_project.yml, so DuckDB reads the file. #}
{% macro project_var_names() %}
    {% set path = invocation_args_dict.get('project_dir', '.') ~ '/dbt_project.yml' %}
    {% set project = fromyaml(run_query('select content from read_text(' ~ path_literal(path) ~ ')')[0][0]) %}
    {% set vars = project.get('vars') or {} %}
    {{ return((vars | reject('eq', 'stallwise') | list) + ((vars.get('stallwise') or {}) | list)) }}
{% endmacro %}

{% macro refuse_unknown_settings(names) %}
    {% for name in names if name not in declared_settings() %}
        {% set query %}
            select known from unnest({{ sql_literal(declared_settings() | list) }}) as names (known)
            order by jaro_winkler_similarity(known, lower({{ sql_literal(name) }})) desc
        {% endset %}
        {% do refuse(
            'There is no setting ' ~ name ~ '. The closest is ' ~ run_query(query)[0][0]
            ~ '; docs/settings.md lists them all.'
        ) %}
    {% endfor %}
{% endmacro %}

{# What the value should have been, or none if it is fine. Numbers may come as text, as env_var() gives them. #}
{% macro setting_problem(value, type, limits) %}
    {% if 'choices' in limits %}
        {{ return(none if value in limits.choices else 'one of ' ~ tojson(limits.choices)) }}
    {% elif type in ('double', 'integer') %}
        {% set number = (value | string) | float(none) %}
        {% set fits = number is not none and limits.get('min', -1e9) <= number <= limits.get('max', 1e9) %}
        {{ return(none if fits and (type == 'double' or number % 1 == 0) else
            ('a number' if type == 'double' else 'a whole number')
            ~ (' from ' ~ limits.min if 'min' in limits else '') ~ (' to ' ~ limits.max if 'max' in limits else '')
        ) }}
    {% elif type == 'date' %}
        {% set query = "select try_strptime(" ~ sql_literal(value | string) ~ ", '%Y-%m-%d') >= '1000-01-01'" %}
        {{ return(none if run_query(query)[0][0] else 'a date such as 2024-01-31') }}
    {% elif type == 'varchar' %}
        {{ return(none if all_text([value]) else 'text that is not empty') }}
    {% elif type == 'varchar[]' %}
        {% set is_list = value is sequence and value is not string and value is not mapping %}
        {{ return(none if is_list and all_text(value) else 'a list of names, such as [a, b]') }}
    {% else %}
        {{ return(none if value is mapping and all_text(value.values()) else 'a mapping, such as {listing_id: id}') }}
    {% endif %}
{% endmacro %}

{# YAML reads a folder or a column named 2024, or 2024-01-31, as a number or a date. #}
{% macro all_text(values) %}
    {% for value in values if value is none or value is boolean or (value | string | trim) == ''
        or (value is iterable and value is not string) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}

{% macro check_rating_scale(settings) %}
    {% set width = settings.rating_max | float - settings.rating_min | float %}
    {% set steps = width / (settings.rating_step or 0.5) | float %}
    {% if not 0.5 < steps < 200.5 or (steps - steps | round) | abs > 1e-6 %}
        {% do refuse(
            'rating_max must lie above rating_min by a whole number of rating_step (half stars unless set), '
            ~ 'and by at most 200 of them.'
        ) %}
    {% endif %}
{% endmacro %}

{% macro write_settings(settings) %}
    {% set statement %}
        create or replace table stallwise_state.settings as
        select
            {% for name, declared in declared_settings().items() %}
                {{ sql_literal(settings[name]) }}::{{ declared.data_type }} as {{ name }},
            {% endfor %}
            {{ sql_literal(settings.preset_definition) }} as preset_definition,
            {{ sql_literal(settings.given_settings) }}::varchar[] as given_settings,
            {{ env_var('STALLWISE_CHECK_ONLY', '') != '' }} as is_check,
            {{ is_demo(settings) }} as is_demo
    {% endset %}
    {% do run_query(statement) %}
{% endmacro %}
