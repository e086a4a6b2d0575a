with priced as (
    select
        listing_id,
        category,
        ln(price) as log_price,
        price in (0.01, 0.1, 1) or regexp_matches(floor(price)::varchar, '999|^123|^111') as looks_typed_in,
        count(*) over (partition by category) as category_size
    from {{ ref('stallwise', 'stg_listings') }}
    where price > 0
),

-- A small category is judged against all listings.
usual as (
    select
        category,
        grouping(category) = 1 as is_overall,
        median(log_price) as middle,
        1.4826 * mad(log_price) as spread
    from priced
    group by rollup (category)
)

select priced.listing_id
from priced
inner join usual
    on
        (priced.category_size < 20) = usual.is_overall
        and (case when priced.category_size >= 20 then priced.category end) is not distinct from usual.category
-- A few real prices are fifty times their category's. Those of 9999, 1234 or 1 seldom are.
where
    abs(priced.log_price - usual.middle)
    > greatest(ln(case when priced.looks_typed_in then 20 else 200 end), 5 * usual.spread)
union all
select listing_id from {{ ref('stallwise', 'stg_listings') }}
where price = 0
