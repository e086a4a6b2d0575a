{#- Some of any real catalogue is unsold, if only its newest listings. A few sale dates may just be missing. -#}
{% set least_unsold_share = 0.02 %}

select
    case
        when count(listings.deal_outcome) > 0 then 'deal_outcome'
        when count(listings.sold_at) = 0 then 'nothing'
        when avg((not states.is_sold)::integer) < {{ least_unsold_share }} then 'sold_listings_only'
        else 'sold_at'
    end as source
from {{ ref('stallwise', 'stg_listings') }} as listings
inner join {{ ref('stallwise', 'int_listing_states') }} as states on listings.listing_id = states.listing_id
