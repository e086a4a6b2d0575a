with histories as (
    select
        user_number,
        listing_number,
        action_number,
        max(day_number) as day_number,
        max(weight) > 0 as is_liked
    from {{ ref('stallwise', 'int_interactions') }}
    group by user_number, listing_number, action_number
)

select
    users.user_id,
    listings.listing_id,
    list_extract({{ recommendation_actions() }}, histories.action_number + 1) as action,
    date '1970-01-01' + histories.day_number as last_day,
    histories.is_liked
from histories
inner join {{ ref('stallwise', 'int_users') }} as users on histories.user_number = users.user_number
inner join
    {{ ref('stallwise', 'int_recommendable_listings') }} as listings
    on histories.listing_number = listings.listing_number
where exists (select 1 from {{ ref('stallwise', 'recommendations') }})
