with attributes as (
    select * from {{ ref('stallwise', 'int_attribute_values') }}
),

targets as (
    select
        listing_id,
        case when price > 0 then ln(price) end as log_price,
        coalesce(
            deal_outcome, case when count(sold_at) over () > 0 then (sold_at is not null)::double end
        ) as outcome
    from {{ ref('stallwise', 'stg_listings') }}
),

totals as (
    select
        count(*) as listing_count,
        count(outcome) as outcome_count,
        sum(outcome) as outcome_sum,
        var_pop(outcome) as outcome_variance
    from targets
),

by_value as (
    select
        attributes.attribute,
        count(targets.outcome) as outcome_count,
        sum(targets.outcome) as outcome_sum
    from attributes
    inner join targets on attributes.listing_id = targets.listing_id
    group by attributes.attribute, attributes.label
),

-- The share of the outcome's variance that knowing the value explains. Having no value is one more value.
explained as (
    select
        by_value.attribute,
        (
            sum(by_value.outcome_sum ** 2 / nullif(by_value.outcome_count, 0))
            + coalesce(
                (totals.outcome_sum - sum(by_value.outcome_sum)) ** 2
                / nullif(totals.outcome_count - sum(by_value.outcome_count), 0), 0
            )
        ) as by_values,
        (
            sum(by_value.outcome_sum) ** 2 / nullif(sum(by_value.outcome_count), 0)
            + (totals.outcome_sum - sum(by_value.outcome_sum)) ** 2
            / nullif(totals.outcome_count - sum(by_value.outcome_count), 0)
        ) as by_presence,
        -- With many values, each explains its few listings by chance.
        case when count(*) <= totals.outcome_count / 20 then by_values else by_presence end as between_squares,
        (between_squares - totals.outcome_sum ** 2 / totals.outcome_count)
        / nullif(totals.outcome_count * totals.outcome_variance, 0) as outcome_share
    from by_value
    cross join totals
    group by by_value.attribute, totals.outcome_count, totals.outcome_sum, totals.outcome_variance
)

select
    attributes.attribute,
    count(*) as listing_count,
    count(distinct attributes.label) as value_count,
    count(*) = any_value(totals.listing_count) as is_everywhere,
    count(attributes.number) / count(*) as number_share,
    bool_and(attributes.number % 1 = 0) as is_whole,
    avg(regexp_matches(attributes.label, '^(?i)(https?://|www\.)')::integer) as address_share,
    avg(regexp_matches(attributes.label, '^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})')::integer) as date_share,
    -- Near 0 where the value is the price times a constant.
    case
        when count(targets.log_price) filter (where attributes.number > 0) >= 20
            then
                stddev(try(ln(attributes.number)) - targets.log_price)
                / nullif(stddev(targets.log_price) filter (where attributes.number > 0), 0)
    end as price_ratio_spread,
    case
        when any_value(totals.outcome_count) >= 50
            then greatest(
                any_value(explained.outcome_share), nullif(corr(targets.outcome, attributes.number) ** 2, 'nan')
            )
    end as outcome_share
from attributes
inner join targets on attributes.listing_id = targets.listing_id
inner join explained on attributes.attribute = explained.attribute
cross join totals
group by attributes.attribute
