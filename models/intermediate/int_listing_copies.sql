{#- A relisting has an address, counters and often a price of its own, so only its words tell it. Without any, the same
    shop, category and price do. -#}
with contents as (
    select
        listing_id,
        coalesce(
            md5(nullif(regexp_replace(lower(concat(title, description)), '[^\pL\pN]+', '', 'g'), '')),
            shop_id || chr(31) || coalesce(category, '') || chr(31) || price,
            ''
        ) as content
    from {{ ref('stallwise', 'int_listings') }}
)

select
    listing_id,
    {{ copy_key('content', 'listing_id') }} as copy_key
from contents
