-- An order of over a hundred listings stocks a shop, and says little about any two of them.
with lines as (
    select distinct
        ledger.order_id,
        listings.listing_number
    from {{ ref('stallwise', 'int_order_ledger') }} as ledger
    inner join
        {{ ref('stallwise', 'int_recommendable_listings') }} as listings
        on ledger.listing_id = listings.listing_id
    where ledger.kind = 'sale' and ledger.order_id is not null and not listings.is_barred
)

select list(listing_number order by listing_number) as listing_numbers
from lines
group by order_id
having count(*) <= 100
