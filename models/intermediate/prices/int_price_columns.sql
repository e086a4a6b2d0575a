{{ config(materialized='view') }}

with own as (
    {% for name, label in {
        'category': 'category',
        'department': "split_part(category, '/', 1)",
        'shop_id': 'shop_id',
        'seller_pays_shipping': 'seller_pays_shipping::varchar',
    }.items() %}
        select
            listing_id,
            '{{ name }}' as name,
            {{ label }} as label,
            {{ 'seller_pays_shipping::double' if name == 'seller_pays_shipping' else 'null::double' }} as number
        from {{ ref('stallwise', 'stg_listings') }}
        where not map_contains(attributes, '{{ name }}')
        union all
    {% endfor %}
    select
        listing_id,
        attribute,
        label,
        number
    from {{ ref('stallwise', 'int_attribute_values') }}
)

select own.*
from own
inner join {{ ref('stallwise', 'int_priced_listings') }} as prices on own.listing_id = prices.listing_id
where own.label is not null
