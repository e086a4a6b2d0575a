{{ config(materialized='view') }}

-- The narrow columns are joined first. DuckDB would otherwise hold the texts in a hash table for each join.
with known as materialized (
    select
        listings.listing_id,
        case when placeholders.listing_id is null then listings.price end as price,
        outcomes.outcome as known_outcome,
        states.is_active,
        states.listed_on
    from {{ ref('stallwise', 'stg_listings') }} as listings
    inner join {{ ref('stallwise', 'int_listing_states') }} as states on listings.listing_id = states.listing_id
    inner join {{ ref('stallwise', 'int_deal_outcomes') }} as outcomes on listings.listing_id = outcomes.listing_id
    left join {{ ref('stallwise', 'int_placeholder_prices') }} as placeholders
        on listings.listing_id = placeholders.listing_id
    where (listings.price is not null and placeholders.listing_id is null) or outcomes.outcome is not null
)

select
    listings.listing_id,
    listings.product_id,
    listings.title,
    listings.description,
    listings.category,
    known.price,
    known.known_outcome,
    known.is_active,
    known.listed_on,
    features.numbers,
    features.categoricals
from {{ ref('stallwise', 'int_listings') }} as listings
inner join known on listings.listing_id = known.listing_id
left join {{ ref('stallwise', 'int_price_features') }} as features on listings.listing_id = features.listing_id
