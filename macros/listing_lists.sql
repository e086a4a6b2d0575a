{# Lists for each listing, from a scored table that knows the listings by number. #}
{% macro listing_lists(scored, more_columns=[]) -%}
    select
        listings.listing_id,
        lists.rank,
        others.listing_id as related_listing_id,
        lists.score{% for column in more_columns %}, lists.{{ column }}{% endfor %}
    from {{ scored }} as lists
    inner join
        {{ ref('stallwise', 'int_recommendable_listings') }} as listings
        on lists.listing_number = listings.listing_number
    inner join
        {{ ref('stallwise', 'int_recommendable_listings') }} as others
        on lists.related_number = others.listing_number
    order by lists.listing_number, lists.rank
{%- endmacro %}
