{{ config(materialized='view') }}

select
    pairs.buyer_number,
    shops.shop_number
from {{ ref('stallwise', 'int_shop_buyers') }} as pairs
inner join {{ ref('stallwise', 'int_compared_shops') }} as shops on pairs.shop_key = shops.shop_key
