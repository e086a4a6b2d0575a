-- Each listing that nobody has, with those that read like it.
select
    others.listing_number,
    fresh.listing_number as new_number,
    pairs.similarity
from {{ ref('stallwise', 'int_similar_listings') }} as pairs
inner join {{ ref('stallwise', 'int_recommendable_listings') }} as fresh on pairs.listing_id = fresh.listing_id
inner join
    {{ ref('stallwise', 'int_recommendable_listings') }} as others
    on pairs.similar_listing_id = others.listing_id
where
    fresh.is_active
    and pairs.similarity > 0
    and fresh.listing_number not in (select own.listing_number from {{ ref('stallwise', 'int_interactions') }} as own)
