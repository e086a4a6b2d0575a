with listings as (
    select
        listings.*,
        outcomes.outcome
    from {{ ref('int_listings') }} as listings
    inner join {{ ref('int_deal_outcomes') }} as outcomes on listings.listing_id = outcomes.listing_id
    -- Without a known outcome there will be no model to read these features.
    where exists (
        select 1 from {{ ref('int_deal_outcomes') }} as known
        where known.outcome is not null
    )
),

category_prices as (
    select
        category,
        median(price) as median_price
    from listings
    group by category
),

shop_sizes as (
    select
        shop_id,
        count(*) as listing_count
    from listings
    group by shop_id
),

attributes as (
    select
        given.listing_id,
        list(struct_pack(key := 'attribute:' || given.attribute, value := given.number))
        filter (where kinds.kind = 'number' and given.number is not null) as numbers,
        list(struct_pack(key := 'attribute:' || given.attribute, value := given.label))
        filter (where kinds.kind = 'label') as labels
    from {{ ref('int_attribute_values') }} as given
    inner join {{ ref('listing_attributes') }} as kinds on given.attribute = kinds.attribute
    where kinds.is_used
    group by given.listing_id
)

select
    listings.listing_id,
    listings.outcome,
    splits.split,
    splits.fold,
    coalesce(listings.title, '') as title,
    coalesce(listings.description, '') as description,
    {{ known_entries('double', {
        'price': 'ln(1 + listings.price)',
        'price_in_category': 'ln(1 + listings.price) - ln(1 + category_prices.median_price)',
        'seller_pays_shipping': 'listings.seller_pays_shipping',
        'weekday': 'isodow(listings.listed_at)',
        'shop_listings': 'shop_sizes.listing_count',
        'title_length': 'coalesce(length(listings.title), 0)',
        'description_length': 'coalesce(length(listings.description), 0)',
    }) }} || coalesce(attributes.numbers, []) as numbers,
    {{ known_entries('varchar', {
        'category': 'listings.category',
        'department': "case when contains(listings.category, '/') then split_part(listings.category, '/', 1) end",
        'shop': 'listings.shop_id',
    }) }} || coalesce(attributes.labels, []) as labels
from listings
left join {{ ref('int_deal_splits') }} as splits on listings.listing_id = splits.listing_id
left join category_prices on listings.category is not distinct from category_prices.category
left join shop_sizes on listings.shop_id = shop_sizes.shop_id
left join attributes on listings.listing_id = attributes.listing_id
