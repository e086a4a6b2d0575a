with totals as (
    select
        count(*) as listing_count,
        count(columns(* exclude (listing_id, attributes, is_active)))
    from {{ ref('stallwise', 'int_listings') }}
),

known as (
    select
        column_name,
        known_count
    from (unpivot totals on columns(* exclude (listing_count)) into name column_name value known_count)
    where known_count > 0
    union all
    select
        attribute as column_name,
        listing_count as known_count
    from {{ ref('stallwise', 'listing_attributes') }}
)

select
    known.column_name,
    totals.listing_count - known.known_count as missing_count,
    1 - known.known_count / totals.listing_count as missing_share
from known
cross join totals
order by missing_count desc, known.column_name asc
