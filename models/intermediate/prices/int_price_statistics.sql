with priced as (
    select * from {{ ref('stallwise', 'int_price_predictors') }}
),

-- An unknown predictor takes the mean, so that the listing's price still counts for its category.
filled as (
    select
        listing_id,
        category,
        coalesce(x, (select avg(known.x order by known.listing_id) from priced as known), 0) as x,
        y,
        split
    from priced
)

-- Sums of floats depend on their order, and the sampler magnifies the last digit.
select
    category,
    split,
    count(*) as listing_count,
    avg(x order by listing_id) as mean_x,
    avg(y order by listing_id) as mean_y,
    regr_sxx(y, x order by listing_id) as sum_xx,
    regr_sxy(y, x order by listing_id) as sum_xy,
    regr_syy(y, x order by listing_id) as sum_yy
from filled
group by all
