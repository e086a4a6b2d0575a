-- A sentence on nearly all of a shop's listings, whatever their category, is about the shop.
with shops as (
    select
        shop_id,
        count(distinct listing_id) as listing_count,
        count(category) = 0 as has_no_categories
    from {{ ref('stallwise', 'int_sentences') }}
    where shop_id is not null
    group by shop_id
    having count(distinct listing_id) >= 5
),

repeated as (
    select
        sentences.shop_id,
        sentences.sentence_key
    from {{ ref('stallwise', 'int_sentences') }} as sentences
    inner join shops on sentences.shop_id = shops.shop_id
    group by sentences.shop_id, sentences.sentence_key, shops.listing_count, shops.has_no_categories
    having
        count(distinct sentences.listing_id) >= greatest(5, 0.9 * shops.listing_count)
        and (shops.has_no_categories or min(sentences.category) != max(sentences.category))
)

select * from repeated
