{#- An export shows each attribute as it is today, and a model must learn from what it was when the listing was new.
    One that stays as it was has about the same values on young listings as on mature ones, however well it predicts a
    sale. One that follows the listing's age or sale has not. -#}
{% set most_listings, number_bins, most_levels, min_rows = 50000, 10, 20, 20 %}

with all_listings as (
    select
        states.listing_id,
        states.age_days,
        case
            when count(listings.deal_outcome) over () > 0 then listings.deal_outcome
            when count(listings.sold_at) over () > 0 then states.is_sold::double
        end as sold,
        coalesce(states.age_days < least(settings.deal_horizon_days, max(states.age_days) over () / 4), false)
            as is_young
    from {{ ref('stallwise', 'int_listing_states') }} as states
    inner join {{ ref('stallwise', 'stg_listings') }} as listings on states.listing_id = listings.listing_id
    cross join {{ ref('stallwise', 'build_settings') }} as settings
),

listings as (
    select * from all_listings
    order by {{ stable_hash('listing_id') }}
    limit {{ most_listings }}
),

given as (
    select
        attributes.listing_id,
        attributes.attribute,
        attributes.label,
        listings.age_days,
        listings.sold,
        coalesce(attributes.held_number, attributes.held_day) as number,
        count(coalesce(attributes.held_number, attributes.held_day)) over by_attribute
        > 0.9 * count(*) over by_attribute as is_number,
        count(*) over (partition by attributes.attribute, attributes.label) as value_size
    from {{ ref('stallwise', 'int_attribute_values') }} as attributes
    inner join listings on attributes.listing_id = listings.listing_id
    window by_attribute as (partition by attributes.attribute)
),

-- Spearman's correlation, among the unsold listings, since a counter may stop at the sale.
ranks as (
    select
        attribute,
        rank() over (partition by attribute order by number) + (count(*) over (partition by attribute, number) - 1) / 2
            as number_rank,
        rank() over (partition by attribute order by age_days) as age_rank
    from given
    where is_number and number is not null and age_days is not null and coalesce(sold, 0) < 1
),

by_age as (
    select
        attribute,
        nullif(corr(number_rank, age_rank), 'nan') as age_correlation,
        count(*) as aged_count
    from ranks
    group by attribute
),

-- Each attribute is cut into a few levels. Having no value is one more.
given_levels as (
    select
        listing_id,
        attribute,
        case
            when is_number
                then floor({{ number_bins }} * percent_rank() over (partition by attribute order by number))::varchar
            when
                value_size >= {{ min_rows }}
                and dense_rank() over (partition by attribute order by value_size desc, label asc) <= {{ most_levels }}
                then 'value:' || label
            else 'rare'
        end as level
    from given
),

names as (
    select distinct attribute from given
),

levels as (
    select
        names.attribute,
        count(*) filter (where listings.is_young) as young_count,
        count(listings.sold) filter (where not listings.is_young) as mature_count,
        avg(listings.sold) filter (where not listings.is_young) as sale_rate,
        count(*) >= 50 and avg(coalesce(listings.sold, 0)) > 0.995 as is_only_on_sold
    from listings
    cross join names
    left join given_levels
        on listings.listing_id = given_levels.listing_id and names.attribute = given_levels.attribute
    group by names.attribute, given_levels.level
),

overall as (
    select
        avg(sold) filter (where not is_young) as sale_rate,
        var_pop(sold) filter (where not is_young) as sale_variance,
        avg(coalesce(sold, 0)) filter (where is_young) as young_sale_rate
    from listings
),

-- The sale rate that each level has on mature listings, as a prediction for the young ones.
by_sale as (
    select
        levels.attribute,
        bool_or(levels.is_only_on_sold) and overall.sale_rate < 0.8 as has_value_of_sold,
        sum(levels.mature_count) as mature_rows,
        sum(levels.young_count) as young_rows,
        sum(levels.mature_count * (levels.sale_rate - overall.sale_rate) ** 2) / mature_rows as predicted_variance,
        sum(levels.young_count * (levels.sale_rate - overall.sale_rate)) / nullif(young_rows, 0) as young_shift,
        -- Less what so many levels explain by chance.
        predicted_variance / nullif(overall.sale_variance, 0) - (count(*) - 1) / mature_rows as sale_share,
        -- The shift that it would show if it followed from the sale, which fewer of the young have had.
        sale_share * (overall.young_sale_rate - overall.sale_rate) as shift_if_caused
    from levels
    cross join overall
    group by levels.attribute, overall.sale_rate, overall.sale_variance, overall.young_sale_rate
    having mature_rows >= 50
)

select
    coalesce(by_age.attribute, by_sale.attribute) as attribute,
    case
        when
            abs(by_age.age_correlation) > greatest(0.3, 4 / sqrt(by_age.aged_count))
            then 'it changes with the listing''s age'
        when by_sale.sale_share > 0.75 or by_sale.has_value_of_sold then 'it gives the sale away'
        when
            by_sale.sale_share > 0.05
            and abs(by_sale.young_shift) > abs(by_sale.shift_if_caused) / 2
            and abs(by_sale.young_shift)
            > 3 * sqrt(by_sale.predicted_variance * (1 / by_sale.young_rows + 1 / by_sale.mature_rows))
            then 'it changes after a listing is new, with its age or its sale'
    end as later_change
from by_age
full join by_sale on by_age.attribute = by_sale.attribute
