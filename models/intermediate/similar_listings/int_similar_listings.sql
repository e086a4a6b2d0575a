{{ config(materialized='view') }}

select
    listings.listing_id,
    scores.rank,
    others.listing_id as similar_listing_id,
    scores.similarity,
    nullif(scores.shared_words, '') as shared_words
from {{ ref('stallwise', 'int_listing_texts') }} as listings
inner join {{ ref('stallwise', 'scored_similar_listings') }} as scores on listings.text_number = scores.text_number
inner join {{ ref('stallwise', 'int_distinct_texts') }} as others on scores.other_number = others.text_number
