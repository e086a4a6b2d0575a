with known as (
    select
        listings.listing_id,
        listings.listed_at,
        md5(nullif(concat_ws(chr(31), listings.title, listings.description), '')) as text_key
    from {{ ref('int_listings') }} as listings
    inner join {{ ref('int_deal_outcomes') }} as outcomes on listings.listing_id = outcomes.listing_id
    where outcomes.outcome is not null
),

-- Copies of one listing stay together, or one would give the other's outcome away.
-- A text on more than 1% of the listings is a stock phrase, not a copy, and has to be seen in training.
keyed as (
    select
        *,
        case
            when text_key is not null and count(*) over (partition by text_key) <= greatest(3, count(*) over () / 100)
                then text_key
            else listing_id
        end as group_key
    from known
)

select
    listing_id,
    ({{ stable_hash("'fold' || group_key") }} % 5)::integer as fold,
    {{ held_out_split('group_key', 'listed_at') }} as split
from keyed
