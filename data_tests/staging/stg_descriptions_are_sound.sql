select listing_id
from {{ ref('stallwise', 'stg_descriptions') }}
group by listing_id
having count(*) > 1 or listing_id is null
