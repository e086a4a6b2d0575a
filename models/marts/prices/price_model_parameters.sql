select * exclude (score_key) from {{ ref('scored_price_parameters') }}
