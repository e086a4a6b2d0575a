select
    users.user_number,
    listings.listing_number,
    had.is_liked,
    {{ held_out_split('had.user_id || chr(31) || had.listing_id', 'had.first_at') }} as split
from {{ ref('int_user_listings') }} as had
inner join {{ ref('int_users') }} as users on had.user_id = users.user_id
inner join {{ ref('int_recommendable_listings') }} as listings on had.listing_id = listings.listing_id
