with sampled as (
    select user_id from {{ ref('stallwise', 'int_users') }}
    where
        user_id in (
            select lists.user_id from {{ ref('stallwise', 'recommendations') }} as lists
            where lists.score > 0
        )
    order by user_key
    limit 50
)

select
    had.user_id,
    had.listing_id,
    had.is_liked,
    had.first_at
from {{ ref('stallwise', 'int_user_listings') }} as had
inner join sampled on had.user_id = sampled.user_id
qualify row_number() over (partition by had.user_id order by had.first_at desc, had.listing_id asc) <= 12
