select * exclude (score_key) from {{ ref('scored_regression_checks') }}
