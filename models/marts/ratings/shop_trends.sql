with period as (
    select * from {{ ref('stallwise', 'int_trend_period') }}
),

lines as (
    select
        ledger.shop_id,
        ledger.purchased_at >= period.starts_at as is_recent,
        ledger.kind != 'refund' as is_ordered,
        ledger.is_refunded,
        ledger.kind = 'cancellation' and not ledger.is_refunded as is_cancelled
    from {{ ref('stallwise', 'int_order_ledger') }} as ledger
    cross join period
    where ledger.purchased_at < period.ends_at
),

orders as (
    select
        shop_id,
        is_recent,
        count(*) filter (is_ordered) as line_count,
        -- A refund may come in a later period than its sale.
        least(count(*) filter (is_refunded) / line_count, 1) as refund_rate,
        count(*) filter (is_cancelled) / line_count as cancellation_rate
    from lines
    group by shop_id, is_recent
    having line_count > 0
)

select
    trends.shop_id,
    trends.earlier_count,
    trends.recent_count,
    trends.earlier_rating,
    trends.recent_rating,
    trends.probability_worse,
    trends.is_declining,
    coalesce(earlier.line_count, 0) as earlier_line_count,
    coalesce(recent.line_count, 0) as recent_line_count,
    earlier.refund_rate as earlier_refund_rate,
    recent.refund_rate as recent_refund_rate,
    earlier.cancellation_rate as earlier_cancellation_rate,
    recent.cancellation_rate as recent_cancellation_rate,
    period.recent_from,
    period.recent_to
from {{ ref('stallwise', 'scored_shop_trends') }} as trends
cross join period
left join orders as earlier on trends.shop_id = earlier.shop_id and not earlier.is_recent
left join orders as recent on trends.shop_id = recent.shop_id and recent.is_recent
