select * from {{ ref('scored_price_parameters') }}
