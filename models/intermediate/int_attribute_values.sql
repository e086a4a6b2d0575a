with entries as (
    select
        listing_id,
        unnest(map_keys(attributes)) as attribute,
        unnest(map_values(attributes)) as label
    from {{ ref('stallwise', 'stg_listings') }}
),

numbered as (
    select
        *,
        {{ as_attribute_number('label') }} as number,
        number is null and regexp_matches(label, '\d') as has_digits
    from entries
)

select
    listing_id,
    attribute,
    label,
    number,
    case when has_digits and {{ holds_date('label') }} then {{ date_within('label') }} end as held_day,
    case when has_digits and held_day is null then {{ number_within('label') }} else number end as held_number
from numbered
