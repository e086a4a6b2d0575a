{{ config(pre_hook=[
    "{{ stop_on_many_rejections(ref('stallwise', 'checked_listings'), ref('stallwise', 'build_settings')) }}",
    "{{ stop_on_mixed_currencies(
        ref('stallwise', 'checked_listings'), 'price',
        ref('stallwise', 'stg_currency_rates'), ref('stallwise', 'build_settings')
    ) }}"
]) }}

{%- set described_by = ['shop_id', 'product_id', 'title', 'description', 'category', 'seller_pays_shipping'] %}

-- Rows of one id and one listed_at describe the same listing, as an export's rows of variants and images do.
-- They fill each other's gaps, but never in the sale or the outcome.
with duplicates as (
    select * from {{ ref('stallwise', 'checked_listings') }}
    where verdict = 'superseded' and left_out is null
),

fillers as (
    select
        listing_id,
        listed_at,
        {% for column in described_by %}
            min({{ column }}) as {{ column }},
        {% endfor %}
        list_sort(flatten(list({{ filled_entries('other_columns') }}))) as entries
    from duplicates
    group by listing_id, listed_at
),

listings as (
    select
        loaded.* exclude ({{ described_by | join(', ') }}),
        {% for column in described_by %}
            coalesce(loaded.{{ column }}, fillers.{{ column }}) as {{ column }},
        {% endfor %}
        fillers.listing_id is not null as has_duplicates,
        list_concat({{ filled_entries('loaded.other_columns') }}, fillers.entries) as entries,
        loaded.price * coalesce(rates.rate, 1) as converted_price
    from {{ ref('stallwise', 'checked_listings') }} as loaded
    left join fillers
        on loaded.listing_id = fillers.listing_id and loaded.listed_at is not distinct from fillers.listed_at
    left join {{ ref('stallwise', 'stg_currency_rates') }} as rates on upper(loaded.currency) = rates.currency
    where loaded.verdict = 'loaded'
),

settings as (
    select * from {{ ref('stallwise', 'build_settings') }}
)

select
    listings.listing_id,
    listings.shop_id,
    listings.product_id,
    {{ cleaned_listing_columns() }},
    upper(coalesce(settings.currency, listings.currency)) as currency,
    upper(listings.currency) as given_currency,
    listings.seller_pays_shipping,
    listings.listed_at,
    listings.sold_at,
    coalesce(
        listings.is_active,
        listings.sold_at is null and not list_has_any(listings.unreadable_columns, ['is_active', 'sold_at'])
    ) as is_active,
    listings.deal_outcome,
    map_from_entries(
        case when listings.has_duplicates then {{ first_of_each_key('listings.entries') }} else listings.entries end
    ) as attributes
from listings
cross join settings
cross join {{ ref('stallwise', 'html_entities') }} as html
