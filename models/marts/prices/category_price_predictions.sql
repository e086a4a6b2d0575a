-- A dbt test holds back only the models below all that it reads. These put the table behind the sampler gate.
-- depends_on: {{ ref('stg_quality_thresholds') }}, {{ ref('price_model_parameters') }}
select * exclude (score_key) from {{ ref('scored_category_predictions') }}
