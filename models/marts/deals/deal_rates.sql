with listings as (
    select
        outcomes.outcome,
        isodow(states.listed_on)::integer as weekday,
        dayname(states.listed_on) as day_name,
        listings.description is not null as has_description,
        -- Each band of lengths is twice as wide as the one before.
        floor(log2(greatest(length(listings.description), 16) / 16))::integer as band
    from {{ ref('stallwise', 'int_listings') }} as listings
    inner join {{ ref('stallwise', 'int_deal_outcomes') }} as outcomes on listings.listing_id = outcomes.listing_id
    inner join {{ ref('stallwise', 'int_listing_states') }} as states on listings.listing_id = states.listing_id
    where
        exists (
            select 1 from {{ ref('stallwise', 'fit_deals') }} as run
            where run.model_run_id is not null
        )
),

grouped as (
    select
        'weekday' as dimension,
        weekday as position,
        day_name as value,
        outcome
    from listings
    where weekday is not null
    union all
    select
        'description_length' as dimension,
        band + 1 as position,
        format('{} to {}', case when band = 0 then 1 else 16 << band end, (32 << band) - 1) as value,
        outcome
    from listings
    where has_description
    union all
    select
        'has_description' as dimension,
        has_description::integer + 1 as position,
        case when has_description then 'yes' else 'no' end as value,
        outcome
    from listings
)

select
    dimension,
    position,
    value,
    count(*) as listing_count,
    count(outcome) as known_count,
    avg(outcome) as deal_rate
from grouped
group by all
order by dimension, position
