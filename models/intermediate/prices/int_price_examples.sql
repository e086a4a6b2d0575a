{{ config(materialized='view') }}

select
    features.*,
    prices.log_price as target,
    folds.fold
from {{ ref('stallwise', 'int_price_features') }} as features
inner join {{ ref('stallwise', 'int_price_folds') }} as folds on features.listing_id = folds.listing_id
inner join {{ ref('stallwise', 'int_priced_listings') }} as prices on features.listing_id = prices.listing_id
