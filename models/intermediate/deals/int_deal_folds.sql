with known as (
    select
        listings.listing_id,
        listings.listed_at,
        {{ copy_key("concat(listings.title, listings.description)", 'listings.listing_id') }} as copy_key
    from {{ ref('stallwise', 'int_listings') }} as listings
    inner join {{ ref('stallwise', 'int_deal_outcomes') }} as outcomes on listings.listing_id = outcomes.listing_id
    where outcomes.outcome is not null
),

dated as (
    select
        *,
        min(listed_at) over (partition by copy_key) as first_listed_at
    from known
)

select
    listing_id,
    {{ fold_of('copy_key', 'first_listed_at') }} as fold
from dated
