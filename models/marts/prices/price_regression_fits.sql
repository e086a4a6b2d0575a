select * exclude (spare_rows, score_key) from {{ ref('scored_regression_fits') }}
