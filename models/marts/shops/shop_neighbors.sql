select * exclude (score_key) from {{ ref('stallwise', 'scored_shop_links') }}
where rank is not null
order by shop_id, rank
