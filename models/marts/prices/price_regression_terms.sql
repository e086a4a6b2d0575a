select
    formula,
    term,
    estimate,
    std_error,
    p_value,
    estimate - t_value * std_error as low,
    estimate + t_value * std_error as high,
    standardized_estimate,
    case when estimate != 0 and term != 'Intercept' then std_error * abs(standardized_estimate / estimate) end
        as standardized_std_error
from {{ ref('stallwise', 'scored_regression_terms') }}
