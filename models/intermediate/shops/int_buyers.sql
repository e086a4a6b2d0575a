with buyers as (
    select distinct user_id from {{ ref('stallwise', 'stg_purchases') }}
    where shop_id is not null and user_id is not null
)

select
    user_id,
    (row_number() over (order by user_id) - 1)::integer as buyer_number,
    {{ stable_hash('user_id') }} as user_key,
    ({{ held_out_split('user_id') }})::enum('train', 'validation', 'test') as split
from buyers
