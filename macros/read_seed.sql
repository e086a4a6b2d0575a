{# A seed's rows, straight from its file: `dbt run` loads no seeds, and must work on an empty warehouse. #}
{% macro read_seed(name, as_shipped=false) -%}
    {%- do ref('stallwise', name) -%}
    {%- do ref('stallwise', 'build_settings') -%}
    {%- set seed = graph.nodes['seed.stallwise.' ~ name] if graph is mapping and graph else {} -%}
    {%- set own = (given_setting('seed_paths') or {}) if execute and not as_shipped else {} -%}
    {%- set path = own.get(name) or seed.root_path ~ '/' ~ seed.original_file_path -%}
    {%- if execute and (path | string).startswith('s3://') -%}
        {#- build_settings has fetched it, and knows where the copy is. -#}
        {%- set copies = 'select seed_paths[' ~ sql_literal(name) ~ '] from ' ~ settings_node().relation_name -%}
        {%- set path = run_query(copies)[0][0] if flags.WHICH in ('run', 'build') else path -%}
    {%- endif -%}
    read_csv({{ path_literal(path) }}, header = true, delim = ',', all_varchar = true)
{%- endmacro %}
