{# The rows of checked_purchases that meet a condition. The shop is the listing's where none was given. #}
{% macro order_lines(condition) -%}
    select
        purchases.user_id,
        purchases.listing_id,
        coalesce(purchases.shop_id, listings.shop_id) as shop_id,
        purchases.order_id,
        purchases.purchased_at,
        purchases.quantity,
        purchases.amount,
        purchases.status,
        purchases.unit_price,
        purchases.kind
    from {{ ref('stallwise', 'checked_purchases') }} as purchases
    left join {{ ref('stallwise', 'stg_listings') }} as listings on purchases.listing_id = listings.listing_id
    where {{ condition }}
{%- endmacro %}
