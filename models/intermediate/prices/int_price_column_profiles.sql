with profiles as (
    select
        given.name,
        count(*) / (select count(*) from {{ ref('stallwise', 'int_priced_listings') }}) as coverage,
        count(distinct given.label) as value_count,
        count(given.number) > 0 as has_numbers,
        -- Rounded, so that the order of the rows cannot change the formulas.
        round(coalesce(nullif(abs(corr(given.number, prices.log_price)), 'nan'), 0), 6) as strength
    from {{ ref('stallwise', 'int_price_columns') }} as given
    inner join {{ ref('stallwise', 'int_priced_listings') }} as prices on given.listing_id = prices.listing_id
    group by given.name
)

select
    profiles.name,
    coalesce(attributes.kind, case when profiles.has_numbers then 'number' else 'label' end) as kind,
    profiles.value_count,
    profiles.strength,
    profiles.coverage >= 0.95
    and profiles.value_count > 1
    and coalesce(attributes.is_used_for_prices, profiles.name in ('department', 'seller_pays_shipping')) as is_usable
from profiles
left join {{ ref('stallwise', 'int_listing_attributes') }} as attributes on profiles.name = attributes.attribute
