with typed as (
    select {{ typed_columns('purchases') }}
    from {{ ref('stallwise', 'raw_purchases') }}
),

cancellations as (
    select distinct statuses.status
    from (select distinct status from typed) as statuses
    inner join {{ ref('stallwise', 'stg_cancelled_statuses') }} as known
        on starts_with(lower(statuses.status), known.status_prefix)
),

judged as (
    select
        typed.* exclude (parse_error, amount),
        coalesce(typed.amount, typed.unit_price * coalesce(typed.quantity, 1)) as amount,
        case
            when typed.parse_error is not null then typed.parse_error
            when typed.shop_id is null and typed.listing_id is null then 'shop_id and listing_id are both empty'
        end as rejection_reason,
        case
            when typed.quantity < 0 or coalesce(typed.amount, typed.unit_price) < 0 then 'refund'
            when cancellations.status is not null or typed.quantity = 0 then 'cancellation'
            else 'sale'
        end::enum('sale', 'refund', 'cancellation') as kind
    from typed
    left join cancellations on typed.status = cancellations.status
)

-- Repeated purchases are real events, so a line is superseded only for being no sale.
select
    *,
    case
        when left_out is not null then 'superseded'
        when rejection_reason is not null then 'rejected'
        when kind != 'sale' then 'superseded'
        else 'loaded'
    end as verdict
from judged
