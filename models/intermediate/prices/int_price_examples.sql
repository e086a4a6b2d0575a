{{ config(materialized='view') }}

select
    features.*,
    ln(prices.price) as target,
    prices.fold,
    prices.market_fold,
    prices.copy_hash,
    prices.is_first_copy
from {{ ref('stallwise', 'int_price_features') }} as features
inner join {{ ref('stallwise', 'int_priced_listings') }} as prices on features.listing_id = prices.listing_id
where prices.price > 0
