select
    price_ratio,
    deal_probability
from {{ ref('stallwise', 'scored_demand_curve') }}
order by price_ratio
