-- Every value of a predictor that has few, and otherwise a low, a middle and a high one.
select distinct unnest(chosen) as predictor_value
from (
    select
        case
            when count(x) = 0 then [0]
            when count(distinct x) <= 5 then list(distinct x) filter (where x is not null)
            else quantile_disc(x, [0.1, 0.5, 0.9])
        end as chosen
    from {{ ref('stallwise', 'int_price_predictors') }}
)
