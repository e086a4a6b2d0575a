select * exclude (score_key) from {{ ref('scored_toxicity_losses') }}
