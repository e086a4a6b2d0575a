{{ config(materialized='view') }}

select
    features.*,
    outcomes.outcome as target,
    folds.fold,
    folds.copy_hash,
    folds.is_first_copy
from {{ ref('stallwise', 'int_deal_features') }} as features
inner join {{ ref('stallwise', 'int_deal_folds') }} as folds on features.listing_id = folds.listing_id
inner join {{ ref('stallwise', 'int_deal_outcomes') }} as outcomes on features.listing_id = outcomes.listing_id
