{% set is_wanted %}
    exists (from {{ ref('stallwise', 'int_deal_outcomes') }} where outcome is not null)
    and (select deals_method != 'none' from {{ ref('stallwise', 'build_settings') }})
{% endset %}

with features as (
    {{ listing_features('deal', is_wanted) }}
)

-- The listing model reads the market price, and only the demand curve reads the listing's own.
select
    features.* replace (hash(features.content_hash, suggestions.market_price) as content_hash),
    listings.price,
    suggestions.market_price,
    suggestions.market_price_now,
    suggestions.price_when_listed
from features
inner join {{ ref('stallwise', 'stg_listings') }} as listings on features.listing_id = listings.listing_id
left join {{ ref('stallwise', 'scored_price_suggestions') }} as suggestions
    on features.listing_id = suggestions.listing_id
