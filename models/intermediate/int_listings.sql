{{ config(materialized='view') }}

select listings.* replace (coalesce(descriptions.description, listings.description) as description)
from {{ ref('stallwise', 'stg_listings') }} as listings
left join {{ ref('stallwise', 'stg_descriptions') }} as descriptions on listings.listing_id = descriptions.listing_id
