with known as (
    select
        copies.listing_id,
        copies.copy_key,
        min(states.listed_locally_at) over (partition by copies.copy_key) as first_listed_at
    from {{ ref('stallwise', 'int_listing_copies') }} as copies
    inner join {{ ref('stallwise', 'int_listing_states') }} as states on copies.listing_id = states.listing_id
    inner join {{ ref('stallwise', 'int_deal_outcomes') }} as outcomes on copies.listing_id = outcomes.listing_id
    where outcomes.outcome is not null
)

select
    listing_id,
    {{ fold_of('copy_key', 'first_listed_at') }} as fold,
    {{ stable_hash('copy_key') }} as copy_hash,
    row_number() over (partition by copy_key order by listing_id) = 1 as is_first_copy
from known
