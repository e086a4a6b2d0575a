select
    scores.listing_id,
    scores.deal_probability,
    outcomes.outcome as known_outcome
from {{ ref('stallwise', 'scored_deals') }} as scores
inner join {{ ref('stallwise', 'int_deal_outcomes') }} as outcomes on scores.listing_id = outcomes.listing_id
order by scores.listing_id
