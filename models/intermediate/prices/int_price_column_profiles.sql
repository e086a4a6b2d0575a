with by_value as (
    select
        given.name,
        count(*) as listing_count,
        avg(prices.log_price) as mean_price,
        var_pop(prices.log_price) as variance
    from {{ ref('stallwise', 'int_price_columns') }} as given
    inner join {{ ref('stallwise', 'int_priced_listings') }} as prices on given.listing_id = prices.listing_id
    group by given.name, given.label
),

-- The adjusted share of the variance that a column's levels explain, by a one-way analysis of variance.
as_categories as (
    select
        name,
        count(*) as value_count,
        sum(listing_count * variance) / nullif(sum(listing_count) - count(*), 0) as within_variance
    from by_value
    group by name
),

as_numbers as (
    select
        given.name,
        count(*) / (select count(*) from {{ ref('stallwise', 'int_priced_listings') }}) as coverage,
        count(given.number) > 0 as has_numbers,
        nullif(corr(given.number, prices.log_price), 'nan') ** 2 as explained_share,
        var_samp(prices.log_price) as variance
    from {{ ref('stallwise', 'int_price_columns') }} as given
    inner join {{ ref('stallwise', 'int_priced_listings') }} as prices on given.listing_id = prices.listing_id
    group by given.name
),

profiles as (
    select
        as_numbers.*,
        as_categories.* exclude (name),
        coalesce(attributes.kind, case when as_numbers.has_numbers then 'number' else 'label' end) as kind,
        coalesce(attributes.is_used_for_prices, as_numbers.name in ('department', 'seller_pays_shipping')) as is_safe
    from as_numbers
    inner join as_categories on as_numbers.name = as_categories.name
    left join {{ ref('stallwise', 'int_listing_attributes') }} as attributes on as_numbers.name = attributes.attribute
)

select
    name,
    kind,
    value_count,
    -- Rounded, so that the order of the rows cannot change the formulas.
    round(
        coalesce(case when kind = 'number' then explained_share else 1 - within_variance / nullif(variance, 0) end, 0),
        8
    ) as strength,
    coverage >= 0.95 and value_count > 1 and is_safe as is_usable
from profiles
