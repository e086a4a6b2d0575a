{#
    Text without HTML, with one line break between blocks. `entities` is the map of html_entities.
    Only known tags go: "fits <S> and <M>" and "I <3 it" are text.
#}
{% macro plain_text(column, entities) -%}
    {%- set blocks = 'address|article|blockquote|body|br|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|head'
        ~ '|header|hr|html|li|ol|p|pre|section|table|tbody|td|tfoot|th|thead|title|tr|ul' -%}
    {%- set inline = 'a|abbr|b|big|button|code|del|em|font|i|iframe|img|input|ins|label|link|mark|meta|o:p|small'
        ~ '|source|span|strike|strong|sub|sup|u|video|wbr' -%}
    {%- set tag_end = '(\\s[^<>]*=[^<>]*|\\s*/?)>' -%}
    {%- set untagged -%}
        case when contains({{ column }}, '<') then {{ replaced(column, {
            '(?is)<script\\b.*?</script>|<style\\b.*?</style>|<!--.*?-->|<!doctype[^>]*>': "''",
            '(?i)</?(' ~ blocks ~ ')' ~ tag_end: 'chr(10)',
            '(?i)</?(' ~ inline ~ ')' ~ tag_end: "''",
        }) }} else {{ column }} end
    {%- endset -%}
    {%- set decoded -%}
        list_transform([{{ untagged }}], lambda untagged: case
            when regexp_matches(untagged, '&#?\w+;') then array_to_string(list_transform(
                regexp_extract_all(untagged, '&#?\w+;|[^&]+|&'), lambda piece: {{ decoded_entity('piece', entities) }}
            ), '')
            else untagged
        end)[1]
    {%- endset -%}
    case when not regexp_matches({{ column }}, '[<&\t\r\n\x{a0}]|  ') then {{ column }} else nullif(trim({{ replaced(decoded, {
        '[ \\t\\x{a0}]*[\\r\\n][\\s\\x{a0}]*': 'chr(10)',
        '[ \\t\\x{a0}]{2,}|[\\t\\x{a0}]': "' '",
    }) }}, ' ' || chr(10)), '') end
{%- endmacro %}

{# Each pattern in turn, replaced wherever it matches. #}
{% macro replaced(text, replacements) -%}
    {{ 'regexp_replace(' * replacements | length }}{{ text }}
    {%- for pattern, replacement in replacements.items() %}, '{{ pattern }}', {{ replacement }}, 'g'){% endfor -%}
{%- endmacro %}

{% macro decoded_entity(piece, entities) -%}
    case
        when not starts_with({{ piece }}, '&') then {{ piece }}
        when regexp_full_match({{ piece }}, '(?i)&#(\d+|x[0-9a-f]+);') then
            coalesce(try(chr(nullif(('0' || {{ piece }}[3:-2])::integer, 0))), {{ piece }})
        else coalesce({{ entities }}[{{ piece }}], {{ piece }})
    end
{%- endmacro %}

{% macro comment_text(column, entities) -%}
    coalesce({{ plain_text(column, entities) }}, '')
{%- endmacro %}
