{{ config(materialized='view') }}

select * exclude (stands_for_copies) from {{ ref('stallwise', 'int_listing_texts') }}
where stands_for_copies
