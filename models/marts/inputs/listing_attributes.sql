select * from {{ ref('stallwise', 'int_listing_attributes') }}
