description: Seller Hub's reports of active listings and of orders, and File Exchange's older ones.

sources:
  offers:
    columns: [item_number, title, current_price]
    optional:
      [variation_details, available_quantity, format, currency, start_date, ebay_category_1_name, condition,
       listing_site]
    aliases:
      item_number: [item_id]
      title: [item_title]
      current_price: [price, start_price]
      available_quantity: [quantity_available]
      ebay_category_1_name: [category_leaf_name]
      format: [type]
    telltales: [current_price, variation_details, category_leaf_name]
    numbers: [available_quantity]
    footer: &footer '(?i)record\(s\) downloaded|^"?Seller ID ?:'
  orders:
    columns: [item_number, sold_for, sale_date]
    optional: [sales_record_number, order_number, buyer_username, item_title, quantity]
    aliases:
      item_number: [item_id]
      sold_for: [sale_price]
      order_number: [order_id]
      buyer_username: [user_id]
    footer: *footer
    is_personal: true

inputs:
  listings:
    from: offers
    # A listing with variations has a row of its own, and then one for each.
    select: |
      select
          line,
          item_number as listing_id,
          title,
          replace(ebay_category_1_name, '/', '-') as category,
          coalesce(current_price, arg_min(current_price, line) over listing) as price,
          currency,
          start_date as listed_at,
          coalesce(max(as_number(available_quantity)) over listing > 0, true) as is_active,
          format,
          condition,
          listing_site as site,
          case
              when item_number is not null and row_number() over (listing order by line) > 1
                  then 'the row is a variation of a listing'
          end as left_out
      from offers
      window listing as (partition by item_number)
  purchases:
    from: orders
    # Each store numbers its own orders.
    once_per: [order_id, purchased_at]
    # An order of several items has a summary row first, which may alone name the buyer.
    select: |
      with lines as (
          select
              *,
              coalesce(max(order_number) over own, sales_record_number) as number,
              coalesce(buyer_username, max(buyer_username) over own) as buyer,
              coalesce(sale_date, max(sale_date) over own) as sold_on
          from orders
          window own as (partition by coalesce(sales_record_number, order_number, 'line ' || line))
      )
      select
          line,
          case when contains(buyer, '@') then hashed(buyer) else buyer end as user_id,
          coalesce(item_number, item_title) as listing_id,
          number as order_id,
          sold_on as purchased_at,
          quantity,
          sold_for as unit_price,
          case when listing_id is null then 'the row is a summary' end as left_out
      from lines
