select * from {{ ref('scored_shop_neighbors') }}
order by shop_id, rank
