select listing_id
from {{ ref('stallwise', 'stg_listings') }}
group by listing_id
having count(*) > 1 or listing_id is null or min(price) < 0 or min(deal_outcome) not between 0 and 1
