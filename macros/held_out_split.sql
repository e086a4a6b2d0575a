{# A number from a key that no DuckDB release or row order changes, as `hash()` may. md5_number_lower is far slower. #}
{% macro stable_hash(key) -%}
    (md5_number({{ key }}) >> 64)::ubigint
{%- endmacro %}

{#
    70% train, 10% validation, 20% test: the latest rows are held out where there are dates, and a
    hash decides among equal or absent dates. Rows with the same date and key stay together.
#}
{% macro held_out_split(key, date='null::date') -%}
    case floor(10 * percent_rank() over (order by {{ date }} nulls first, {{ stable_hash(key) }}))
        when 7 then 'validation'
        when 8 then 'test'
        when 9 then 'test'
        when 10 then 'test'
        else 'train'
    end
{%- endmacro %}

{#
    What rows that must stay together share: their text, since one copy would give the other away. A text on more than 1%
    of the rows is a stock phrase, not a copy, and has to be seen in training.
#}
{% macro copy_key(text, id) -%}
    case
        when {{ text }} != '' and count(*) over (partition by hash({{ text }})) <= greatest(3, count(*) over () / 100)
            then md5({{ text }})
        else {{ id }}
    end
{%- endmacro %}

{# Ten folds from 0, by time where there are dates. The last two, which are the test rows, are then one. #}
{% macro fold_of(key, date=none) -%}
    least(
        floor(10 * percent_rank() over (order by {{ date ~ ' nulls first,' if date }} {{ stable_hash(key) }})),
        {{ 'case when count(' ~ date ~ ') over () > 0 then 8 else 9 end' if date else 9 }}
    )::integer
{%- endmacro %}
