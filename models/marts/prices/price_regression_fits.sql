select * exclude (spare_rows, score_key) from {{ ref('stallwise', 'scored_regression_fits') }}
