{% set most_users = 6000 %}

with events as (
    select
        users.user_number,
        listings.listing_number,
        own.is_liked,
        own.rating_share,
        epoch(own.first_at) as first_at,
        users.user_key
    from {{ ref('stallwise', 'int_user_listings') }} as own
    inner join {{ ref('stallwise', 'int_users') }} as users on own.user_id = users.user_id
    inner join {{ ref('stallwise', 'int_recommendable_listings') }} as listings on own.listing_id = listings.listing_id
),

-- With dates, the latest tenth of the events is held out, unless most share a day.
dates as (
    select
        case
            when count(first_at) > 0.9 * count(*) and quantile_disc(first_at, 0.9) < max(first_at)
                then quantile_disc(first_at, 0.9)
        end as last_seen_at
    from events
),

-- Without, a fifth of the events of some users are: at most ten of each.
tried_users as (
    select
        user_number,
        least(0.2, 10 / count(*)) as share
    from events
    group by user_number, user_key
    having count(*) >= 3
    order by user_key
    limit {{ most_users }}
)

select
    events.* exclude (user_key),
    case
        when
            not coalesce(case
                when dates.last_seen_at is not null then events.first_at > dates.last_seen_at
                when tried_users.share is not null
                    then
                        {{ stable_hash("events.user_key || ':' || events.listing_number") }} % 1000
                        < 1000 * tried_users.share
            end, false)
            then 'train'
        when events.user_key % 3 = 0 then 'test'
        else 'validation'
    end::enum('train', 'validation', 'test') as split
from events
cross join dates
left join tried_users on events.user_number = tried_users.user_number
