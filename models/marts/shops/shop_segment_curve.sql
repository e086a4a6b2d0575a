select * exclude (score_key) from {{ ref('scored_shop_curve') }}
