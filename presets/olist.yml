description: Brazilian E-Commerce Public Dataset by Olist. A listing is one seller's offer of a product.

settings:
  currency: BRL
  price_attributes: [weight_g, length_cm, height_cm, width_cm, photo_count]

sources:
  items:
    files: [olist_order_items_dataset.csv]
    columns: [order_id, order_item_id, product_id, seller_id, shipping_limit_date, price]
  orders:
    files: [olist_orders_dataset.csv]
    columns: [order_id, customer_id, order_status, order_purchase_timestamp]
  customers:
    files: [olist_customers_dataset.csv]
    columns: [customer_id, customer_unique_id]
  products:
    files: [olist_products_dataset.csv]
    columns: [product_id, product_category_name]
    optional: [product_photos_qty, product_weight_g, product_length_cm, product_height_cm, product_width_cm]
  reviews:
    files: [olist_order_reviews_dataset.csv]
    columns: [review_id, order_id, review_score, review_comment_title, review_comment_message, review_answer_timestamp]
  sellers:
    files: [olist_sellers_dataset.csv]
    columns: [seller_id]

views:
  # A review is of a whole order. It counts once, for the order's first item.
  reviewed: |
    select reviews.*, customer_unique_id as user_id, product_id || '-' || seller_id as listing_id, seller_id
    from reviews
    left join items using (order_id) left join orders using (order_id) left join customers using (customer_id)
    qualify row_number() over (partition by reviews.line order by try_cast(order_item_id as integer)) = 1

inputs:
  listings:
    from: items
    joins: [products]
    select: |
      select
          items.line,
          product_id || '-' || seller_id as listing_id,
          product_id,
          seller_id as shop_id,
          product_category_name as category,
          price,
          product_weight_g as weight_g,
          product_length_cm as length_cm,
          product_height_cm as height_cm,
          product_width_cm as width_cm,
          product_photos_qty as photo_count,
          case
              when row_number() over (partition by product_id, seller_id order by shipping_limit_date desc, price) > 1
                  then 'a later sale gives the price of this offer'
          end as left_out
      from items left join products using (product_id)
  purchases:
    from: items
    joins: [orders, customers]
    # customer_id is new for each order.
    select: |
      select
          items.line,
          customer_unique_id as user_id,
          product_id || '-' || seller_id as listing_id,
          seller_id as shop_id,
          order_id,
          order_purchase_timestamp as purchased_at,
          price as amount,
          order_status as status
      from items left join orders using (order_id) left join customers using (customer_id)
  ratings:
    from: reviews
    joins: [items, orders, customers]
    views: [reviewed]
    select: |
      select
          line,
          review_id as rating_id,
          user_id,
          listing_id,
          seller_id as shop_id,
          review_score as rating,
          review_answer_timestamp as rated_at,
          case when listing_id is null then 'the reviewed order has no item' end as left_out
      from reviewed
  comments:
    from: reviews
    optional_joins: [items, orders, customers]
    views: [reviewed]
    select: |
      select
          line,
          review_id as comment_id,
          user_id,
          listing_id,
          concat_ws(chr(10), review_comment_title, review_comment_message) as text,
          review_answer_timestamp as posted_at,
          case when not regexp_matches(text, '\S') then 'the review has no text' end as left_out
      from reviewed
  shops:
    from: sellers
    select: select line, seller_id as shop_id from sellers
