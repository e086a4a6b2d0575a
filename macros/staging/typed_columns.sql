{# Trimmed text, or null where it is empty or is an export's word for a missing value. #}
{% macro as_text(column) -%}
    {%- set missing = "('', 'NULL', 'null', 'Null', 'N/A', 'n/a', '#N/A', 'NaN', '\\N')" -%}
    {%- set blanks = ["' '", 'chr(9)', 'chr(10)', 'chr(13)', 'chr(160)', 'chr(65279)'] -%}
    {%- set trimmed = 'trim(' ~ column ~ ', ' ~ blanks | join(' || ') ~ ')' -%}
    {#- Trimming several characters is slow, and few values need it. -#}
    case
        when ord({{ column }}) in (32, 9, 10, 13, 160, 65279){% for blank in blanks %} or suffix({{ column }}, {{ blank }}){% endfor %}
            then case when {{ trimmed }} not in {{ missing }} then {{ trimmed }} end
        when strlen({{ column }}) > 4 or {{ column }} not in {{ missing }} then {{ column }}
    end
{%- endmacro %}

{% macro as_number(column) -%}
    case when isfinite(try_cast({{ column }} as double)) then try_cast({{ column }} as double) end
{%- endmacro %}

{% macro as_share(column) -%}
    case
        when {{ as_number(column) }} between 0 and 1 then {{ as_number(column) }}
        else ({{ as_boolean(column) }})::double
    end
{%- endmacro %}

{% macro as_boolean(column) -%}
    case
        when lower(trim({{ column }})) in ('true', 't', 'yes', 'y', '1', '1.0') then true
        when lower(trim({{ column }})) in ('false', 'f', 'no', 'n', '0', '0.0') then false
    end
{%- endmacro %}

{#- In UTC, from its own offset or else from time_zone. A plain cast would read 01/02/03 as the year 1, and would
    ignore an offset. -#}
{% macro as_timestamp(column, zone=none) -%}
    {%- set zone = zone or '(select time_zone from ' ~ ref('stallwise', 'build_settings') ~ ')' -%}
    case
        when not regexp_matches({{ column }}, '^\s*\d\d\d\d[-/]') then null
        when regexp_matches({{ column }}, ':\d\d(\.\d+)?\s*([-+]\d|Z\s*$|UTC\s*$)')
            then timezone('UTC', try_cast(trim({{ column }}) as timestamptz))
        else {{ utc_time('try_cast(trim(' ~ column ~ ') as timestamp)', zone) }}
    end
{%- endmacro %}

{% macro is_unreadable(column, typed) -%}
    case when {{ typed }} is null then lower({{ as_text(column) }}) not in ('na', 'nan', 'nat', 'none', '-') end
{%- endmacro %}

{# The place and typed columns of an input's raw row, and the names of the columns whose value could not be read. #}
{% macro typed_columns(input, but=[]) -%}
    {%- set text, casts = [], {} -%}
    {%- set cast_of = {'number': as_number, 'share': as_share, 'boolean': as_boolean, 'timestamp': as_timestamp} -%}
    {%- for column, kind in input_layouts()[input].columns.items() if column not in but -%}
        {%- do casts.update({column: cast_of[kind](column)}) if kind in cast_of else text.append(column) -%}
    {%- endfor -%}
    file,
    line,
    parse_error,
    left_out,
    {% for column in text %}{{ as_text(column) }} as {{ column }},
    {% endfor -%}
    {% for column, typed in casts.items() %}{{ typed }} as {{ column }},
    {% endfor -%}
    list_filter([
        {% for column, typed in casts.items() %}case when {{ is_unreadable(column, typed) }} then '{{ column }}' end,
        {% endfor -%}
        null::varchar
    ], lambda name: name is not null) as unreadable_columns
{%- endmacro %}
