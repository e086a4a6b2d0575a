select * exclude (score_key) from {{ ref('stallwise', 'scored_toxicity_labels') }}
