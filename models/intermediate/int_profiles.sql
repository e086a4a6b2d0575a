{{ after_every_fit() }}
{% set listing_fits = "['prices.suggestions', 'deals']" %}
{% set columns = [
    ("['prices', 'prices.suggestions', 'deals']", 'price', size_bin('price'), ref('stallwise', 'stg_listings')),
    ("['prices', 'prices.suggestions', 'deals']", 'category', label_bin('category'), ref('stallwise', 'stg_listings')),
    (listing_fits, 'title_length', size_bin('length(title)'), ref('stallwise', 'stg_listings')),
    (listing_fits, 'description_length', size_bin('length(description)'), ref('stallwise', 'int_listings')),
    ("['prices.suggestions']", 'suggested_price', size_bin('suggested_price'),
        ref('stallwise', 'scored_price_suggestions')),
    ("['deals']", 'deal_probability', share_bin('deal_probability'), ref('stallwise', 'scored_deals')),
    ("['ratings']", 'mean_rating', 'floor(4 * mean_rating)::varchar',
        ref('stallwise', 'scored_ratings') ~ " where level = 'listing'"),
    ("['toxicity']", 'comment_length', size_bin('length(text)'), ref('stallwise', 'stg_comments')),
    ("['toxicity']", 'probability', share_bin('probability'), ref('stallwise', 'scored_comments')),
    ("['similar_listings']", 'similarity', share_bin('similarity'), ref('stallwise', 'int_similar_listings')),
    ("['recommendations']", 'source', 'source', ref('stallwise', 'scored_recommendations')),
    ("['shops']", 'buyer_count', size_bin('buyer_count'), ref('stallwise', 'int_compared_shops')),
] %}

with attributes as (
    select
        given.attribute,
        case
            when kinds.kind = 'number' then {{ size_bin('given.number') }} else {{ label_bin('given.label') }}
        end as bin,
        count(*) as row_count
    from {{ ref('stallwise', 'int_attribute_values') }} as given
    inner join {{ ref('stallwise', 'int_listing_attributes') }} as kinds on given.attribute = kinds.attribute
    where kinds.is_used or kinds.is_used_for_prices
    group by all
),

counted as (
    {% for fits, name, bin, rows in columns %}
        select
            {{ fits }} as fits,
            '{{ name }}' as column_name,
            {{ bin }} as bin,
            count(*) as row_count
        from {{ rows }}
        group by all
        union all
    {% endfor %}
    select
        {{ listing_fits }} as fits,
        attribute as column_name,
        bin,
        row_count
    from attributes
    union all
    select
        {{ listing_fits }} as fits,
        attribute as column_name,
        null as bin,
        ((select count(*) from {{ ref('stallwise', 'stg_listings') }}) - sum(row_count))::bigint as row_count
    from attributes
    group by attribute
)

select
    unnest(fits) as fit,
    column_name,
    coalesce(bin, 'missing') as bin,
    row_count
from counted
where row_count > 0
