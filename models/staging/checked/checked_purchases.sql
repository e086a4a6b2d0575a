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
        typed.* exclude (parse_error),
        case
            when typed.parse_error is not null then typed.parse_error
            when typed.user_id is null then 'user_id is empty'
            when typed.shop_id is null and typed.listing_id is null then 'shop_id and listing_id are both empty'
        end as rejection_reason,
        cancellations.status is not null or coalesce(typed.quantity <= 0, false) as is_cancelled
    from typed
    left join cancellations on typed.status = cancellations.status
)

-- Repeated purchases are real events, so only its cancellation supersedes a purchase.
select
    *,
    case
        when left_out is not null then 'superseded'
        when rejection_reason is not null then 'rejected'
        when is_cancelled then 'superseded'
        else 'loaded'
    end as verdict
from judged
