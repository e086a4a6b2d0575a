-- A dbt test holds back only the models below all that it reads. These put the table behind the sampler gate.
-- depends_on: {{ ref('stallwise', 'stg_quality_thresholds') }}, {{ ref('stallwise', 'price_model_parameters') }}
select * exclude (score_key) from {{ ref('stallwise', 'scored_category_predictions') }}
