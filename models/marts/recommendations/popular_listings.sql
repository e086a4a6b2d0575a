select
    lists.rank,
    listings.listing_id,
    lists.score
from {{ ref('stallwise', 'scored_related_listings') }} as lists
inner join
    {{ ref('stallwise', 'int_recommendable_listings') }} as listings
    on lists.related_number = listings.listing_number
where lists.listing_number = -1
order by lists.rank
