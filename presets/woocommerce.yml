description: >-
  WooCommerce's export of products, orders from the plugin Advanced Order Export, and reviews under WordPress's names for
  the fields of a comment. A listing is a product with all its variations.

sources:
  products:
    columns: [name, regular_price]
    optional:
      [id, type, sku, parent, published, visibility_in_catalog, in_stock, description, short_description, categories,
       tags, brands, weight, sale_price, date_sale_price_starts, date_sale_price_ends]
    aliases:
      regular_price: [price]
      weight: [weight_kg, weight_g, weight_lbs, weight_oz]
    telltales: [regular_price]
    numbers: [regular_price, sale_price]
  orders:
    columns: [order_number, item_cost]
    optional: [order_status, order_date, email_billing, product_id, sku, item_name, quantity_refund, currency]
    aliases:
      order_number: [order_id]
      item_name: [product_name, name]
      quantity_refund: [quantity]
      currency: [order_currency]
    is_personal: true
  reviews:
    columns: [comment_id, comment_post_id, comment_content]
    optional: [rating, comment_author_email, comment_date, comment_approved]
    is_personal: true

views:
  # A variation names its parent by SKU or as id:17. An apostrophe keeps a spreadsheet from taking -1 for a formula.
  variations: |
    with own as (select *, coalesce(id, sku, name) as own_id from products)
    select
        own.* replace (regexp_replace(own.name, '^''([-=+@])', '\1') as name, ltrim(own.published, '''') as published),
        own.type ilike '%variation%' is true as is_variation,
        case
            when not is_variation then own.own_id
            else coalesce(parents.own_id, regexp_replace(own.parent, '^id:', ''), own.own_id)
        end as listing_id
    from own
    left join (select sku, min(own_id) as own_id from own group by sku) as parents on own.parent = parents.sku

inputs:
  listings:
    from: products
    views: [variations]
    # Published is 1, or 0 for private, or -1 for a draft. Line breaks are written as \n, and a comma in a category as \,.
    select: |
      with priced as (
          select
              *,
              case
                  when coalesce(date_sale_price_starts, date_sale_price_ends) is null
                      then coalesce(sale_price, regular_price)
                  else regular_price
              end as own_price,
              list_transform(
                  regexp_extract_all(categories, '(?:\\,|[^,])+'), lambda path: replace(trim(path), '\,', ',')
              ) as paths
          from variations
      )
      select
          line,
          listing_id,
          name as title,
          replace(replace(replace(
              regexp_replace(coalesce(description, short_description), '^''([-=+@])', '\1'),
              '\\n', chr(1)), '\n', chr(10)), chr(1), '\n'
          ) as description,
          -- The deepest of the product's categories.
          nullif(replace(
              list_reduce(paths, lambda a, b: case when len(split(b, '>')) > len(split(a, '>')) then b else a end),
              '/', '-'
          ), 'Uncategorized') as category,
          coalesce(own_price, arg_min(own_price, as_number(own_price)) over product) as price,
          lower(coalesce(published, '1')) in ('1', 'true')
              and visibility_in_catalog is distinct from 'hidden'
              and in_stock is distinct from '0' as is_active,
          tags,
          brands as brand,
          weight,
          case
              when is_variation and row_number() over (product order by is_variation, line) > 1
                  then 'the row is a variation of a product'
          end as left_out
      from priced
      window product as (partition by listing_id)
  purchases:
    from: orders
    optional_joins: [products]
    views: [variations]
    # Each store numbers its own orders.
    once_per: [order_id, purchased_at]
    select: |
      with
          skus as (select sku, min(listing_id) as listing_id from variations group by sku),
          ids as (select id, min(listing_id) as listing_id from variations group by id),
          names as (select name, min(listing_id) as listing_id from variations group by name),
          lines as (select *, last_value(order_number ignore nulls) over (order by line) as number from orders)
      select
          line,
          hashed(max(email_billing) over own) as user_id,
          coalesce(ids.listing_id, skus.listing_id, names.listing_id, product_id, lines.sku, item_name) as listing_id,
          number as order_id,
          max(order_date) over own as purchased_at,
          quantity_refund as quantity,
          item_cost as unit_price,
          max(currency) over own as currency,
          regexp_replace(
              regexp_replace(lower(max(order_status) over own), '^wc-', ''), '^(trash|(checkout-)?draft)$', 'cancelled'
          ) as status
      from lines
      left join ids on product_id = ids.id
      left join skus on lines.sku = skus.sku
      left join names on item_name = names.name
      window own as (partition by number)
  ratings:
    from: reviews
    needs: [rating]
    select: |
      select
          line,
          comment_id as rating_id,
          comment_post_id as listing_id,
          hashed(comment_author_email) as user_id,
          rating,
          comment_date as rated_at,
          case
              when coalesce(rating, '0') = '0' then 'the comment has no rating'
              when comment_approved != '1' then 'the review is not approved'
          end as left_out
      from reviews
  comments:
    from: reviews
    select: |
      select
          line,
          comment_id,
          comment_post_id as listing_id,
          hashed(comment_author_email) as user_id,
          comment_content as text,
          comment_date as posted_at,
          case when not regexp_matches(coalesce(text, ''), '\S') then 'the review has no text' end as left_out
      from reviews
