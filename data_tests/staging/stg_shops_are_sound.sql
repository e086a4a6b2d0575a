select shop_id
from {{ ref('stallwise', 'stg_shops') }}
group by shop_id
having count(*) > 1 or shop_id is null
