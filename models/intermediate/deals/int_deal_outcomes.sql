select
    states.listing_id,
    case
        when outcomes.source = 'deal_outcome' then listings.deal_outcome
        when outcomes.source != 'sold_at' then null
        -- A sale before the listing is that of an earlier listing, or a mistake.
        when states.days_to_sale < 0 then null
        -- A young listing is unknown even if it has sold: keeping only the early successes would inflate the rate.
        when states.age_days >= settings.deal_horizon_days
            then coalesce(states.days_to_sale <= settings.deal_horizon_days, false)::double
    end as outcome
from {{ ref('stallwise', 'int_listing_states') }} as states
inner join {{ ref('stallwise', 'stg_listings') }} as listings on states.listing_id = listings.listing_id
cross join {{ ref('stallwise', 'int_deal_source') }} as outcomes
cross join {{ ref('stallwise', 'build_settings') }} as settings
