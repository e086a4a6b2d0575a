select lists.*
from {{ ref('similar_listings') }} as lists
left join {{ ref('stg_listings') }} as listings on lists.similar_listing_id = listings.listing_id
where listings.is_active is not true
