select * exclude (score_key) from {{ ref('stallwise', 'scored_regression_checks') }}
