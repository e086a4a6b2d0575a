with texts as (
    select
        listings.listing_id,
        listings.shop_id,
        listings.product_id,
        listings.category,
        listings.is_active,
        concat_ws(chr(10), listings.title, coalesce(cleaned.clean_description, listings.description)) as text
    from {{ ref('stallwise', 'int_listings') }} as listings
    left join {{ ref('stallwise', 'int_clean_descriptions') }} as cleaned
        on listings.listing_id = cleaned.listing_id
    where (select similar_listings_method != 'none' from {{ ref('stallwise', 'build_settings') }})
),

keyed as (
    select
        *,
        md5_number(lower(text)) as text_key
    from texts
    where text != ''
)

select
    * exclude (text_key),
    (dense_rank() over (order by text_key) - 1)::integer as text_number,
    row_number() over (partition by text_key order by is_active desc, listing_id asc) = 1 as stands_for_copies
from keyed
