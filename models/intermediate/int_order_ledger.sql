{{ config(materialized='view') }}

with lines as (
    select * from {{ ref('stallwise', 'stg_purchases') }}
    union all by name
    select * from {{ ref('stallwise', 'stg_reversals') }}
),

signed as (
    select
        *,
        case kind when 'sale' then 1 when 'refund' then -1 else 0 end as sign
    from lines
)

select
    user_id,
    listing_id,
    shop_id,
    order_id,
    purchased_at,
    kind,
    -- Money went back: in a negative line, or as the status of a line that counts for nothing says.
    kind = 'refund'
    or (kind = 'cancellation' and regexp_matches(lower(coalesce(status, '')), '^(refund|return|chargeback)'))
        as is_refunded,
    sign * abs(coalesce(quantity, 1)) as net_quantity,
    sign * abs(amount) as net_amount
from signed
