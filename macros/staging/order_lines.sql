{# The rows of checked_purchases that meet a condition. Shop and currency are the listing's where none was given. #}
{% macro order_lines(condition) -%}
    select
        purchases.user_id,
        purchases.listing_id,
        coalesce(purchases.shop_id, listings.shop_id) as shop_id,
        purchases.order_id,
        purchases.purchased_at,
        purchases.quantity,
        purchases.amount * coalesce(rates.rate, 1) as amount,
        purchases.status,
        purchases.unit_price * coalesce(rates.rate, 1) as unit_price,
        purchases.kind
    from {{ ref('stallwise', 'checked_purchases') }} as purchases
    left join {{ ref('stallwise', 'stg_listings') }} as listings on purchases.listing_id = listings.listing_id
    left join {{ ref('stallwise', 'stg_currency_rates') }} as rates
        on coalesce(upper(purchases.currency), listings.given_currency) = rates.currency
    where {{ condition }}
{%- endmacro %}
