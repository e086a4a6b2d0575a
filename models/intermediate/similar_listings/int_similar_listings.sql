{{ config(materialized='view') }}

with texts as (
    select * from {{ ref('stallwise', 'int_listing_texts') }}
),

lists as (
    select
        scores.*,
        others.listing_id,
        others.product_id
    from {{ ref('stallwise', 'scored_similar_listings') }} as scores
    inner join texts as others on scores.other_number = others.text_number and others.stands_for_copies
),

-- Copies of a text share a list, which may hold the product of one of them. That one's list closes the gap.
gaps as (
    select
        texts.listing_id,
        lists.rank
    from texts
    inner join lists on texts.text_number = lists.text_number and texts.product_id = lists.product_id
)

select
    texts.listing_id,
    lists.rank - coalesce(lists.rank > gaps.rank, false)::integer as rank,
    lists.listing_id as similar_listing_id,
    lists.similarity,
    nullif(lists.shared_words, '') as shared_words
from texts
inner join lists on texts.text_number = lists.text_number
left join gaps on texts.listing_id = gaps.listing_id
where lists.rank is distinct from gaps.rank
