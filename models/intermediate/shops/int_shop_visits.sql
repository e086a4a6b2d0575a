with visits as (
    select distinct
        purchases.user_id,
        shops.shop_number,
        shops.is_anchor
    from {{ ref('stallwise', 'stg_purchases') }} as purchases
    inner join {{ ref('stallwise', 'int_compared_shops') }} as shops on purchases.shop_id = shops.shop_id
),

buyers as (
    select
        user_id,
        (row_number() over (order by user_id) - 1)::integer as buyer_number,
        count(*)::integer as shop_count,
        {{ held_out_split('user_id') }} as split
    from visits
    group by user_id
)

select
    buyers.buyer_number,
    visits.shop_number,
    visits.is_anchor,
    buyers.shop_count,
    buyers.split::enum('train', 'validation', 'test') as split
from visits
inner join buyers on visits.user_id = buyers.user_id
