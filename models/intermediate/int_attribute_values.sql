with entries as (
    select
        listing_id,
        unnest(map_keys(attributes)) as attribute,
        unnest(map_values(attributes)) as label
    from {{ ref('stallwise', 'stg_listings') }}
)

select
    listing_id,
    attribute,
    label,
    {{ as_attribute_number('label') }} as number
from entries
