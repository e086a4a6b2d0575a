{% set most_listings, most_columns = 50000, 20 %}

with sampled as (
    select
        listing_id,
        numbers || [
            { 'key': 'deal_outcome', 'value': target },
            { 'key': 'log_price', 'value': ln(nullif(price, 0)) },
            { 'key': 'log_market_price', 'value': ln(market_price) },
            { 'key': 'price_against_market', 'value': ln(nullif(price, 0) / market_price) },
            { 'key': 'title_length', 'value': length(title) },
            { 'key': 'description_length', 'value': length(description) }
        ] as numbers
    from {{ ref('stallwise', 'int_deal_examples') }}
    where
        {{ stable_hash('listing_id') }}
        % (select 1 + count(*) // {{ most_listings }} from {{ ref('stallwise', 'int_deal_folds') }}
        )
        = 0
),

entries as (
    select
        listing_id,
        replace(unnest(numbers).key, 'attribute:', '') as name,
        unnest(numbers).value as value
    from sampled
),

strongest as (
    select entries.name
    from entries
    inner join entries as outcomes on entries.listing_id = outcomes.listing_id and outcomes.name = 'deal_outcome'
    group by entries.name
    having isfinite(corr(entries.value, outcomes.value))
    order by round(abs(corr(entries.value, outcomes.value)), 6) desc, entries.name asc
    limit {{ most_columns }}
),

kept as (
    select entries.* from entries
    inner join strongest on entries.name = strongest.name
    where entries.value is not null
)

select
    kept.name as first_column,
    others.name as second_column,
    round(nullif(corr(kept.value, others.value), 'nan'), 6) as correlation,
    count(*) as listing_count
from kept
inner join kept as others on kept.listing_id = others.listing_id
group by all
