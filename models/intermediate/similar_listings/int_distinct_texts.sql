{{ config(materialized='view') }}

with texts as (
    select * exclude (stands_for_copies) from {{ ref('stallwise', 'int_listing_texts') }}
    where stands_for_copies
),

-- One text stands for all the editions or offers of a product.
products as (
    select
        product_id,
        arg_min(text_number, (not is_active, listing_id)) as text_number
    from texts
    where product_id is not null
    group by product_id
)

select
    texts.*,
    coalesce(products.text_number, texts.text_number) as product_text_number,
    texts.is_active and product_text_number = texts.text_number as is_target
from texts
left join products on texts.product_id = products.product_id
