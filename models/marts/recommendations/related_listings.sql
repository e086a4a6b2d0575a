select
    listings.listing_id,
    lists.rank,
    others.listing_id as related_listing_id,
    lists.score
from {{ ref('stallwise', 'scored_related_listings') }} as lists
inner join
    {{ ref('stallwise', 'int_recommendable_listings') }} as listings
    on lists.listing_number = listings.listing_number
inner join
    {{ ref('stallwise', 'int_recommendable_listings') }} as others
    on lists.related_number = others.listing_number
order by lists.listing_number, lists.rank
