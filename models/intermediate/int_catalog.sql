with ids as (
    select listing_id from {{ ref('stallwise', 'stg_listings') }}
    union distinct
    select listing_id from {{ ref('stallwise', 'stg_ratings') }}
    union distinct
    select listing_id from {{ ref('stallwise', 'int_order_ledger') }}
    union distinct
    select listing_id from {{ ref('stallwise', 'stg_events') }}
)

select
    ids.listing_id,
    -- Where there is a listings input, what it lacks is not on sale.
    coalesce(states.is_active, not exists (select 1 from {{ ref('stallwise', 'stg_listings') }})) as is_active,
    states.listed_on
from ids
left join {{ ref('stallwise', 'int_listing_states') }} as states on ids.listing_id = states.listing_id
where ids.listing_id is not null
