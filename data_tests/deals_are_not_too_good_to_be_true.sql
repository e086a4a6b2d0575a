-- No market is this predictable: some text or attribute was written after the sale. docs/deals.md says what to do.
with scores as (
    select
        max(metrics.value) filter (where metrics.is_chosen) as rmse,
        max(metrics.value) filter (where metrics.is_baseline) as baseline_rmse
    from {{ source('stallwise_state', 'current_metrics') }} as metrics
    inner join {{ ref('stallwise', 'fit_deals') }} as run on metrics.run_id = run.model_run_id
    where metrics.is_primary
)

select scores.*
from scores
cross join {{ ref('stallwise', 'stg_quality_thresholds') }} as thresholds
where 1 - (scores.rmse / scores.baseline_rmse) ** 2 > thresholds.max_deal_r_squared
