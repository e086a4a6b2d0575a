{# The content of presets/NAME.yml, or of a user's own file. #}
{% macro read_preset(name) %}
    {% if name is none %}
        {{ return({}) }}
    {% endif %}
    {% set name = name | string %}
    {% set folder = graph.nodes['seed.stallwise.quality_thresholds'].root_path ~ '/presets/' %}
    {% set path = name if name.endswith(('.yml', '.yaml')) else folder ~ name ~ '.yml' %}
    {% set is_file = modules.re.search('[*?]|://', name) is none %}
    {% for file in (run_query('select content from read_text(' ~ path_literal(path) ~ ')') if is_file else []) %}
        {% set preset = fromyaml(file.content) %}
        {% if preset is not mapping or preset.get('inputs') is not mapping or preset.get('sources') is not mapping %}
            {% do refuse('The preset ' ~ name ~ ' is not YAML with `sources` and `inputs`. See docs/presets.md.') %}
        {% endif %}
        {{ return(preset) }}
    {% endfor %}
    {% set query = 'select parse_filename(file, true) from glob(' ~ path_literal(folder) ~ " || '*.yml') order by 1" %}
    {% do refuse(
        'There is no preset ' ~ name ~ '. Give the path of a .yml file, or one of: '
        ~ run_query(query).columns[0].values() | join(', ') ~ '.'
    ) %}
{% endmacro %}
