with had as (
    select
        user_id,
        listing_id
    from {{ ref('stallwise', 'int_order_ledger') }}
    union distinct
    select
        user_id,
        listing_id
    from {{ ref('stallwise', 'stg_ratings') }}
    where vote_count > 0
)

select lists.*
from {{ ref('stallwise', 'recommendations') }} as lists
left join had on lists.user_id = had.user_id and lists.listing_id = had.listing_id
left join {{ ref('stallwise', 'stg_listings') }} as listings on lists.listing_id = listings.listing_id
where
    (had.user_id is not null) != (lists.source = 'buy_again')
    or (listings.is_active is not true and exists (select 1 from {{ ref('stallwise', 'stg_listings') }}))
