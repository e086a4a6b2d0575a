-- Pairing shops with anchors only keeps the work linear in one buyer's shops, not quadratic.
-- A buyer of many shops says little about any two of them, and counts as one divided by their number.
-- One of thousands is a robot or a reseller, and would make millions of pairs.
-- The weights are summed as integers, in billionths, so that the order of the rows cannot change the sum.
with visits as (
    select
        *,
        1000000000 // shop_count as billionths
    from {{ ref('stallwise', 'int_shop_visits') }}
    where shop_count <= 2000
)

select
    visits.shop_number,
    anchors.shop_number as anchor_number,
    visits.split,
    sum(anchors.billionths) / 1e9 as shared_weight
from visits
inner join visits as anchors on visits.buyer_number = anchors.buyer_number
where anchors.is_anchor
group by visits.shop_number, anchors.shop_number, visits.split
