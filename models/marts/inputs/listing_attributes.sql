select * exclude (is_unique) from {{ ref('stallwise', 'int_listing_attributes') }}
