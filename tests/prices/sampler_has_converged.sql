select parameters.*
from {{ ref('price_model_parameters') }} as parameters
cross join {{ ref('stg_quality_thresholds') }} as thresholds
where (
    parameters.r_hat <= thresholds.max_r_hat
    and parameters.ess_bulk >= thresholds.min_ess_bulk
    and parameters.divergences <= thresholds.max_divergences
) is not true
