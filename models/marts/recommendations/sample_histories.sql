with sampled as (
    select user_id from {{ ref('stallwise', 'int_users') }}
    where
        user_id in (
            select lists.user_id from {{ ref('stallwise', 'recommendations') }} as lists
            where lists.because_listing_id is not null
        )
    order by user_key
    limit 50
)

select
    pairs.user_id,
    pairs.listing_id,
    pairs.is_liked,
    pairs.first_at
from {{ ref('stallwise', 'int_user_listings') }} as pairs
inner join sampled on pairs.user_id = sampled.user_id
qualify row_number() over (partition by pairs.user_id order by pairs.first_at desc, pairs.listing_id asc) <= 12
