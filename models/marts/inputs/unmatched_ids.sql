{%- set references = [
    ('descriptions', 'listing_id', 'listings'),
    ('ratings', 'listing_id', 'listings'),
    ('purchases', 'listing_id', 'listings'),
    ('events', 'listing_id', 'listings'),
    ('comments', 'listing_id', 'listings'),
    ('listings', 'shop_id', 'shops'),
    ('ratings', 'shop_id', 'listings'),
    ('purchases', 'shop_id', 'listings'),
    ('ratings', 'user_id', 'purchases'),
    ('events', 'user_id', 'purchases'),
] -%}
{%- set loosely = "regexp_replace(lower(nfc_normalize(id)), '^[''0]+|[.]0$|[ ]', '', 'g')" -%}

{% for input, column, other in references %}
    (
        with own as (
            select distinct {{ column }} as id
            from {{ ref('stallwise', 'stg_' ~ input) }}
            where {{ column }} is not null
        ),

        theirs as (
            select distinct {{ column }} as id
            from {{ ref('stallwise', 'stg_' ~ other) }}
            where {{ column }} is not null
        ),

        lacking as (
            select
                id,
                {{ loosely }} as loose_id
            from own
            where id not in (select theirs.id from theirs)
        ),

        spellings as (
            select
                {{ loosely }} as loose_id,
                min(id) as id
            from theirs
            group by loose_id
        )

        select
            '{{ input }}' as input,
            '{{ column }}' as column_name,
            '{{ other }}' as other_input,
            count(*) as id_count,
            count(spellings.id) as respelled_count,
            first(lacking.id order by spellings.id, lacking.id) as example,
            min(spellings.id) as other_spelling
        from lacking
        left join spellings on lacking.loose_id = spellings.loose_id
        having
            count(spellings.id) > 0
            -- Those who rate or look need not be those who buy.
            {% if column != 'user_id' %}
                or (count(*) > 0 and count(*) = (select count(*) from own) and exists (select 1 from theirs))
            {% endif %}
    )
    {{ 'union all' if not loop.last }}
{% endfor %}
