select * exclude (score_key) from {{ ref('stallwise', 'scored_shop_curve') }}
