-- Pairs of numbers are far cheaper to tell apart than pairs of ids.
select distinct
    buyers.buyer_number,
    shops.shop_key
from {{ ref('stallwise', 'stg_purchases') }} as purchases
inner join {{ ref('stallwise', 'int_purchased_shops') }} as shops on purchases.shop_id = shops.shop_id
inner join {{ ref('stallwise', 'int_buyers') }} as buyers on purchases.user_id = buyers.user_id
