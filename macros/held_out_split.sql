{# A number from a key that no DuckDB release or row order changes, as `hash()` may. md5_number_lower is far slower. #}
{% macro stable_hash(key) -%}
    (md5_number({{ key }}) >> 64)::ubigint
{%- endmacro %}

{#
    Ten folds from 0, by time where there are dates, and by a hash among equal or absent dates. Rows with the same date
    and key stay together. The last two folds are the test rows, and with dates they are one.
#}
{% macro fold_of(key, date=none) -%}
    least(
        floor(10 * percent_rank() over (order by {{ date ~ ' nulls first,' if date }} {{ stable_hash(key) }})),
        {{ 'case when count(' ~ date ~ ') over () > 0 then 8 else 9 end' if date else 9 }}
    )::integer
{%- endmacro %}

{# 70% train, 10% validation and 20% test. #}
{% macro split_of(fold) -%}
    case when {{ fold }} < 7 then 'train' when {{ fold }} = 7 then 'validation' else 'test' end
{%- endmacro %}

{% macro held_out_split(key, date=none) -%}
    {{ split_of(fold_of(key, date)) }}
{%- endmacro %}

{#
    What rows that must stay together share: their content, since one copy would give the other away. A content on more
    than 1% of the rows is a stock phrase, not a copy, and has to be seen in training.
#}
{% macro copy_key(content, id) -%}
    case
        when {{ content }} != '' and count(*) over (partition by hash({{ content }})) <= greatest(3, count(*) over () / 100)
            then md5({{ content }})
        else {{ id }}
    end
{%- endmacro %}
