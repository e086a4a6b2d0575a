description: Seller Central's listings reports and its two kinds of order report. A listing is a seller's SKU.

# Reports have the year first, or else the day.
settings:
  date_order: dmy

sources:
  offers:
    columns: [seller_sku, price]
    optional:
      [item_name, item_description, listing_id, asin1, quantity, open_date, status, item_condition, fulfillment_channel]
    aliases:
      asin1: [asin]
      fulfillment_channel: [fulfilment_channel]
    telltales: [asin1, open_date]
    numbers: [quantity]
  orders:
    columns: [order_id, purchase_date, sku]
    optional:
      [buyer_email, product_name, quantity, currency, item_price, item_promotion_discount, order_status, item_status]
    aliases:
      order_id: [amazon_order_id]
      quantity: [quantity_purchased, quantity_shipped]
    telltales: [amazon_order_id, order_item_id]
    numbers: [item_price, item_promotion_discount]
    is_personal: true

inputs:
  listings:
    from: offers
    # Stock in Amazon's own warehouses is not in the report.
    select: |
      select
          line,
          coalesce(seller_sku, listing_id, item_name) as listing_id,
          asin1 as product_id,
          item_name as title,
          item_description as description,
          price,
          open_date as listed_at,
          case
              when status is not null then lower(status) = 'active'
              else coalesce(as_number(quantity) > 0 or fulfillment_channel ilike 'amazon%', as_number(quantity) is null)
          end as is_active,
          'condition ' || item_condition as condition,
          fulfillment_channel
      from offers
  purchases:
    from: orders
    once_per: [order_id]
    # item-price is that of the whole line. The two kinds of report give a discount opposite signs.
    select: |
      select
          line,
          hashed(buyer_email) as user_id,
          coalesce(sku, product_name) as listing_id,
          order_id,
          purchase_date as purchased_at,
          quantity,
          coalesce(
              round(as_number(item_price) - abs(nullif(as_number(item_promotion_discount), 0)), 2)::varchar, item_price
          ) as amount,
          currency,
          case when item_status ilike 'cancel%' then item_status else order_status end as status
      from orders
