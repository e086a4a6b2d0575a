select * exclude (score_key) from {{ ref('scored_shop_links') }}
where rank is not null
order by shop_id, rank
