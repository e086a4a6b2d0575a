-- A dbt test holds back only the models below all that it reads. This puts the table behind its gate.
-- depends_on: {{ ref('stallwise', 'stg_quality_thresholds') }}
-- depends_on: {{ source('stallwise_state', 'current_metrics') }}
-- What stallwise.open reads is published with this table.
-- depends_on: {{ ref('stallwise', 'int_draft_rules') }}
-- depends_on: {{ ref('stallwise', 'int_comparables') }}
select
    scores.listing_id,
    scores.deal_probability,
    outcomes.outcome as known_outcome,
    states.is_active,
    scores.best_price,
    scores.best_price_probability,
    scores.best_price_reason
from {{ ref('stallwise', 'scored_deals') }} as scores
inner join {{ ref('stallwise', 'int_deal_outcomes') }} as outcomes on scores.listing_id = outcomes.listing_id
inner join {{ ref('stallwise', 'int_listing_states') }} as states on scores.listing_id = states.listing_id
order by scores.listing_id
