{{ config(materialized='view') }}

with typed as not materialized (
    select
        {{ typed_columns(
            text=['listing_id', 'shop_id', 'product_id', 'title', 'description', 'category', 'currency'],
            numbers=['price'],
            shares=['deal_outcome'],
            booleans=['seller_pays_shipping', 'is_active'],
            timestamps=['listed_at', 'sold_at']
        ) }},
        other_columns
    from {{ ref('stallwise', 'raw_listings') }}
),

judged as not materialized (
    select
        *,
        coalesce(parse_error, case when listing_id is null then 'listing_id is empty' end) as rejection_reason
    from typed
)

{{ with_verdict('judged', key='listing_id', prefer='listed_at desc, sold_at desc, price is null') }}
