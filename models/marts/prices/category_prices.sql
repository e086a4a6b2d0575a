-- A dbt test holds back only the models below all that it reads. This puts category_prices behind the sampler gate.
-- depends_on: {{ ref('stg_quality_thresholds') }}
select
    categories.model,
    categories.category,
    categories.listing_count,
    categories.intercept,
    categories.intercept_low,
    categories.intercept_high,
    slopes.mean as slope,
    slopes.low as slope_low,
    slopes.high as slope_high
from {{ ref('scored_category_prices') }} as categories
left join {{ ref('price_model_parameters') }} as slopes
    on categories.model = slopes.model and slopes.parameter = 'slope'
order by categories.model, categories.category
