select * from {{ ref('stallwise', 'int_similar_listings') }}
order by listing_id, rank
