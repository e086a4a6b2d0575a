with priced as (
    select
        listing_id,
        category,
        ln(1 + price) as log_price,
        regexp_matches(floor(price)::varchar, '999|^123|^111|^[01]\.') as looks_typed_in,
        count(*) over (partition by category) as category_size
    from {{ ref('stallwise', 'stg_listings') }}
    where price is not null
),

-- A small category is judged together with the other small ones, against all listings.
usual as (
    select
        category,
        grouping(category) = 1 as is_overall,
        median(log_price) as middle,
        1.4826 * mad(log_price) as spread
    from priced
    group by rollup (category)
)

select
    priced.listing_id,
    priced.log_price,
    -- A few real prices are fifty times their category's. Those of 9999, 1234 or 1 seldom are.
    abs(priced.log_price - usual.middle)
    > greatest(ln(case when priced.looks_typed_in then 20 else 200 end), 5 * usual.spread) as is_placeholder,
    {{ held_out_split('priced.listing_id') }} as split
from priced
inner join usual
    on
        (priced.category_size < 20) = usual.is_overall
        and (case when priced.category_size >= 20 then priced.category end) is not distinct from usual.category
