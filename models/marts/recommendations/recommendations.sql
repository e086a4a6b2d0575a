select
    users.user_id,
    lists.rank,
    listings.listing_id,
    lists.score,
    lists.source,
    reasons.listing_id as because_listing_id,
    list_extract({{ recommendation_actions() }}, lists.because_action_number + 1) as because_action
from {{ ref('stallwise', 'scored_recommendations') }} as lists
inner join {{ ref('stallwise', 'int_users') }} as users on lists.user_number = users.user_number
inner join
    {{ ref('stallwise', 'int_recommendable_listings') }} as listings
    on lists.listing_number = listings.listing_number
left join
    {{ ref('stallwise', 'int_recommendable_listings') }} as reasons
    on lists.because_number = reasons.listing_number
order by lists.user_number, lists.rank
