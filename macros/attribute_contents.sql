{# Reading what a label holds, as in "64 GB" or "Paperback, 10 Mar 2016". Builds and drafts share these. #}
{% macro month_pattern() -%}
    \b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b
{%- endmacro %}

{% macro holds_date(label) -%}
    regexp_matches({{ label }}, '(?i)\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|{{ month_pattern() }}[ .,\d]{1,6}\d{4}')
{%- endmacro %}

{# As a day number. Of the days that it may mean, the earliest: a year alone is its first day. #}
{% macro date_within(label) -%}
    {%- set numeric = "replace(regexp_extract(" ~ label ~ ", '\\d\\d?[./]\\d\\d?[./]\\d{4}'), '.', '/')" -%}
    {%- set date -%}
        coalesce(
            try_cast(regexp_extract({{ label }}, '\d{4}-\d\d-\d\d') as date),
            least(try_strptime({{ numeric }}, '%d/%m/%Y'), try_strptime({{ numeric }}, '%m/%d/%Y'))::date,
            try_strptime(
                concat_ws(
                    ' ',
                    coalesce(nullif(regexp_extract({{ label }}, '\b[12]?[1-9]\b|\b(0[1-9]|[123]0|31)\b'), ''), '1'),
                    coalesce(nullif(regexp_extract({{ label }}, '(?i){{ month_pattern() }}', 1), ''), 'jan'),
                    regexp_extract({{ label }}, '\b(1[89]|20)\d\d\b')
                ),
                '%d %b %Y'
            )::date
        )
    {%- endset -%}
    ({{ day_number(date) }})::double
{%- endmacro %}

{# The first number that begins a word, in one unit for each kind of quantity, so that 1 TB is more than 64 GB. #}
{% macro number_within(label) -%}
    {%- set units = {
        'k': 1000, 'kb': 0.000001, 'mb': 0.001, 'tb': 1000,
        'mg': 0.001, 'kg': 1000, 'oz': 28.35, 'lb': 453.6, 'lbs': 453.6,
        'mm': 0.1, 'm': 100, 'km': 100000, 'mi': 160934, 'miles': 160934, 'in': 2.54, 'inch': 2.54, 'inches': 2.54,
        '"': 2.54, 'ft': 30.48, 'cl': 10, 'l': 1000,
        'week': 7, 'weeks': 7, 'month': 30.4, 'months': 30.4, 'year': 365, 'years': 365,
    } -%}
    {%- set digits = '\\d{1,3}(?:[, ]\\d{3}){1,4}\\b(?:\\.\\d+)?|\\d{1,15}(?:[.,]\\d+)?' -%}
    {%- set pattern = '(?:^|[^\\pL\\d.,])(' ~ digits ~ ') ?(\\pL+|"|)' -%}
    list_transform(
        [regexp_extract(lower({{ label }}), '{{ pattern }}', ['digits', 'unit'])],
        lambda found: try_cast(replace(regexp_replace(found.digits, '[, ](\d{3})\b', '\1', 'g'), ',', '.') as double)
            * coalesce(({{ units.values() | list }}::double[])[list_position({{ units.keys() | list }}, found.unit)], 1)
    )[1]
{%- endmacro %}
