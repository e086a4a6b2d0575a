select
    shop_id,
    (row_number() over (order by shop_id) - 1)::integer as shop_key
from {{ ref('stallwise', 'stg_purchases') }}
where shop_id is not null and (select shops_method != 'none' from {{ ref('stallwise', 'build_settings') }})
group by shop_id
