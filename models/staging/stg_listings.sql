{{ config(pre_hook=[
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_listings'), ref('stallwise', 'build_settings')) }}",
    "{{ stop_on_mixed_currencies(ref('stallwise', 'checked_listings')) }}"
]) }}

with listings as (
    select * from {{ ref('stallwise', 'checked_listings') }}
    where verdict = 'loaded'
),

settings as (
    select * from {{ ref('stallwise', 'build_settings') }}
)

select
    listings.listing_id,
    listings.shop_id,
    listings.product_id,
    {{ plain_text('listings.title', 'html.entities') }} as title,
    {{ plain_text('listings.description', 'html.entities') }} as description,
    nullif(trim(regexp_replace(listings.category, '\s*/[\s/]*', '/', 'g'), '/'), '') as category,
    case when coalesce(listings.price >= settings.price_min, listings.price > 0) then listings.price end as price,
    upper(listings.currency) as currency,
    listings.seller_pays_shipping,
    listings.listed_at,
    listings.sold_at,
    coalesce(
        listings.is_active,
        listings.sold_at is null and not list_has_any(listings.unreadable_columns, ['is_active', 'sold_at'])
    ) as is_active,
    listings.deal_outcome,
    map_from_entries(
        list_filter(
            list_transform(
                map_entries(listings.other_columns),
                lambda entry: struct_pack(key := entry.key, value := {{ as_text('entry.value') }})
            ),
            lambda entry: entry.value is not null
        )
    ) as attributes
from listings
cross join settings
cross join {{ ref('stallwise', 'html_entities') }} as html
