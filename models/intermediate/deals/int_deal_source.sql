{#- Some of any real catalogue is unsold, if only its newest listings. A few sale dates may just be missing. -#}
{% set least_unsold_share = 0.02 %}

select
    case
        when count(deal_outcome) > 0 then 'deal_outcome'
        when count(sold_at) = 0 then 'nothing'
        when avg((sold_at is null or not is_sold)::integer) < {{ least_unsold_share }} then 'sold_listings_only'
        else 'sold_at'
    end as source
from {{ ref('stallwise', 'stg_listings') }}
inner join {{ ref('stallwise', 'int_listing_states') }} using (listing_id)
