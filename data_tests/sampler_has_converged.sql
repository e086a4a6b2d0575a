select parameters.*
from {{ ref('stallwise', 'price_model_parameters') }} as parameters
cross join {{ ref('stallwise', 'stg_quality_thresholds') }} as thresholds
where (
    parameters.r_hat <= thresholds.max_r_hat
    and parameters.ess_bulk >= thresholds.min_ess_bulk
    and parameters.divergences <= thresholds.max_divergences
) is not true
