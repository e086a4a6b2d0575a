description: >-
  Shopify's exports of products and orders, in the old layout or the new, and reviews from its Product Reviews app or
  Judge.me. A listing is a product with all its variants, and a vendor is a shop.

sources:
  products:
    columns: [handle, title, variant_price]
    optional:
      [body_html, vendor, type, product_category, tags, published, status, variant_sku, variant_grams, option1_name,
       variant_inventory_tracker, variant_inventory_qty, variant_inventory_policy]
    aliases:
      handle: [url_handle]
      body_html: [description]
      type: [custom_product_type]
      product_category: [standardized_product_type, standard_product_type]
      published: [published_on_online_store]
      variant_price: [price]
      variant_sku: [sku]
      variant_grams: [weight_value_grams]
      variant_inventory_tracker: [inventory_tracker]
      variant_inventory_qty: [inventory_quantity]
      variant_inventory_policy: [continue_selling_when_out_of_stock]
    telltales: [variant_price, url_handle]
    numbers: [variant_price, variant_inventory_qty]
  orders:
    columns: [name, lineitem_quantity, lineitem_price]
    optional:
      [email, phone, financial_status, created_at, cancelled_at, currency, vendor, lineitem_name, lineitem_sku,
       lineitem_discount, subtotal, total, refunded_amount]
    numbers: [lineitem_quantity, lineitem_price, lineitem_discount, subtotal, total, refunded_amount]
    is_personal: true
  reviews:
    columns: [product_handle, rating]
    optional: [state, title, body, email, created_at]
    aliases: {email: [reviewer_email], created_at: [review_date], state: [curated]}
    is_personal: true

inputs:
  listings:
    from: products
    # Only a product's first row describes it. The others are variants and images.
    select: |
      with variants as (
          select
              *,
              -- Null where the export has no stock, as with several locations.
              variant_inventory_tracker is null
                  or lower(variant_inventory_policy) in ('continue', 'true')
                  or as_number(variant_inventory_qty) > 0 as can_be_ordered
          from products
      )
      select
          line,
          handle as listing_id,
          vendor as shop_id,
          title,
          body_html as description,
          coalesce(replace(type, '/', '-'), nullif(product_category, 'Uncategorized')) as category,
          coalesce(
              arg_min(variant_price, as_number(variant_price)) filter (as_number(variant_price) > 0) over product,
              variant_price
          ) as price,
          case
              when lower(status) != 'active' then 'false'
              when not bool_or(can_be_ordered is not false) filter (variant_price is not null) over product then 'false'
              else coalesce(published, 'true')
          end as is_active,
          nullif(product_category, 'Uncategorized') as standard_category,
          tags,
          variant_grams as grams,
          count(variant_price) over product as variant_count,
          case
              when handle is not null and row_number() over (product order by title is null, line) > 1
                  then 'the row is a further variant or image of a product'
          end as left_out
      from variants
      window product as (partition by handle)
  purchases:
    from: orders
    optional_joins: [products]
    # Each store numbers its own orders.
    once_per: [order_id, purchased_at]
    # What holds for a whole order stands on its first line. A line is named "title" or "title - variant".
    select: |
      with
          skus as (
              select ltrim(variant_sku, '''') as sku, min(handle) as handle
              from products group by sku having count(distinct handle) = 1
          ),
          titles as (select title, min(handle) as handle from products where title is not null group by title),
          names as (
              select lineitem_name, arg_max(handle, length(title)) as handle
              from (
                  select lineitem_name, array_to_string(parts[:unnest(range(1, len(parts) + 1))], ' - ') as title
                  from (select distinct lineitem_name, split(lineitem_name, ' - ') as parts from orders)
              )
              inner join titles using (title)
              group by lineitem_name
          ),
          -- An order's own discount and a partial refund name no line, so its lines share them.
          shared as (
              select
                  *,
                  as_number(lineitem_price) * as_number(lineitem_quantity) - coalesce(as_number(lineitem_discount), 0)
                      as line_amount,
                  least(max(as_number(subtotal)) over own / nullif(sum(line_amount) over own, 0), 1) as paid_share,
                  max(as_number(refunded_amount) / nullif(as_number(total), 0)) over own as refunded_share
              from orders
              window own as (partition by file, coalesce(name, line::varchar))
          )
      select
          line,
          hashed(coalesce(max(email) over own, max(phone) over own)) as user_id,
          coalesce(skus.handle, names.handle, ltrim(lineitem_sku, ''''), lineitem_name) as listing_id,
          vendor as shop_id,
          name as order_id,
          coalesce(created_at, max(created_at) over own) as purchased_at,
          lineitem_quantity as quantity,
          lineitem_price as unit_price,
          round(line_amount * paid_share * if(refunded_share < 1, 1 - refunded_share, 1), 6) as amount,
          max(currency) over own as currency,
          case
              when max(cancelled_at) over own is not null or lower(max(financial_status) over own) = 'expired'
                  then 'cancelled'
              else max(financial_status) over own
          end as status
      from shared
      left join skus on ltrim(lineitem_sku, '''') = skus.sku
      left join names using (lineitem_name)
      window own as (partition by coalesce(name, line::varchar))
  ratings:
    from: reviews
    select: |
      select
          line,
          product_handle as listing_id,
          hashed(email) as user_id,
          rating,
          created_at as rated_at,
          case
              when product_handle is null then 'the review is of no product'
              when lower(state) in ('unpublished', 'spam', 'flagged', 'hidden') then 'the review is not published'
          end as left_out
      from reviews
  comments:
    from: reviews
    needs: [body]
    select: |
      select
          line,
          md5(concat_ws(chr(31), product_handle, hashed(email), created_at, title, body)) as comment_id,
          product_handle as listing_id,
          hashed(email) as user_id,
          concat_ws(chr(10), title, body) as text,
          created_at as posted_at,
          case when not regexp_matches(text, '\S') then 'the review has no text' end as left_out
      from reviews
