select lists.*
from {{ ref('stallwise', 'similar_listings') }} as lists
left join {{ ref('stallwise', 'stg_listings') }} as listings on lists.similar_listing_id = listings.listing_id
where listings.is_active is not true
