select * exclude (score_key) from {{ ref('stallwise', 'scored_price_parameters') }}
