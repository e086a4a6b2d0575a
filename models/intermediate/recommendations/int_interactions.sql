with settings as (
    select time_zone from {{ ref('stallwise', 'build_settings') }}
),

own as not materialized (
    select * from {{ ref('stallwise', 'int_user_listings') }}
),

repeated as (
    select
        user_id,
        listing_id
    from {{ ref('stallwise', 'int_user_listings') }}
    where sale_count > 1
),

-- Without a date, each order is an occasion of its own, and without an order each line is.
occasions as (
    select
        ledger.user_id,
        ledger.listing_id,
        ({{ local_time('ledger.purchased_at', 'settings.time_zone') }})::date as happened_on,
        case
            when happened_on is null then count(distinct ledger.order_id) + count(*) - count(ledger.order_id) else 1
        end as occasion_count
    from {{ ref('stallwise', 'int_order_ledger') }} as ledger
    semi join repeated on ledger.user_id = repeated.user_id and ledger.listing_id = repeated.listing_id
    cross join settings
    where ledger.kind = 'sale'
    group by ledger.user_id, ledger.listing_id, happened_on
),

-- The rating of a purchase is part of that purchase.
choices as (
    select
        own.user_id,
        own.listing_id,
        case when own.sale_count > 0 then own.first_bought_at else own.first_at end as chosen_at,
        case
            when own.sale_count > 1 then occasions.happened_on
            else ({{ local_time('chosen_at', 'settings.time_zone') }})::date
        end as happened_on,
        case when own.sale_count = 0 and own.rating_share is not null then 'rated' else 'bought' end as action,
        own.is_liked::float as weight,
        own.rating_share,
        true as is_choice,
        unnest(range(coalesce(occasions.occasion_count, 1))) as occasion
    from own
    cross join settings
    left join occasions on own.user_id = occasions.user_id and own.listing_id = occasions.listing_id
),

views as (
    select
        events.user_id,
        events.listing_id,
        ({{ local_time('events.occurred_at', 'settings.time_zone') }})::date as happened_on,
        'viewed' as action,
        max(weights.weight * coalesce(own.is_liked, true)::integer)::float as weight,
        -- With no purchases or ratings to lead to, the events themselves are what is predicted.
        not exists (select 1 from {{ ref('stallwise', 'int_user_listings') }}) as is_choice
    from {{ ref('stallwise', 'stg_events') }} as events
    cross join settings
    inner join {{ ref('stallwise', 'int_event_weights') }} as weights on events.event_type = weights.event_type
    left join own on events.user_id = own.user_id and events.listing_id = own.listing_id
    group by events.user_id, events.listing_id, happened_on
),

everything as (
    select * exclude (chosen_at, occasion) from choices
    union all by name
    select * from views
)

select
    users.user_number,
    listings.listing_number,
    {{ day_number('everything.happened_on') }} as day_number,
    (list_position({{ recommendation_actions() }}, everything.action) - 1)::tinyint as action_number,
    everything.weight,
    everything.rating_share,
    everything.is_choice
from everything
inner join {{ ref('stallwise', 'int_users') }} as users on everything.user_id = users.user_id
inner join
    {{ ref('stallwise', 'int_recommendable_listings') }} as listings
    on everything.listing_id = listings.listing_id
where not listings.is_barred
