description: Etsy's downloads of listings for sale, of order items and of orders, and reviews.json.

settings:
  date_order: mdy

sources:
  offers:
    columns: [title, description, price, currency_code]
    optional: [listing_id, sku, quantity, tags, materials, image1, variation_1_type]
    telltales: [tags, materials, image1]
  items:
    columns: [sale_date, item_name, price, order_id]
    optional: [buyer, quantity, currency, listing_id, sku, transaction_id]
    telltales: [buyer, transaction_id]
    is_personal: true
  orders:
    columns: [sale_date, order_id, number_of_items]
    optional: [buyer_user_id, status]
    is_personal: true
  reviews:
    columns: [star_rating, order_id]
    optional: [reviewer, date_reviewed, message]
    telltales: [date_reviewed]
    is_personal: true

views:
  # The download has no id. A SKU serves if it is the listing's alone, and otherwise the title.
  named_offers: |
    select
        *,
        case
            when listing_id is not null then listing_id
            when not contains(sku, ',') and count(*) over (partition by file, sku) = 1 then sku
            when count(*) over (partition by file, title) = 1 then title
            else title || ' #' || md5(concat_ws(chr(31), sku, image1, description))[:8]
        end as id
    from offers
  sales: |
    with
        skus as (
            select trim(part) as sku, min(id) as id from (select id, unnest(split(sku, ',')) as part from named_offers)
            group by 1 having count(distinct id) = 1
        ),
        titles as (select title, min(id) as id from named_offers group by title),
        ids as (select distinct listing_id, id from named_offers),
        statuses as (
            select order_id, arg_max(status, file) as status, max(buyer_user_id) as buyer_user_id
            from orders group by order_id
        )
    select
        items.*,
        status,
        -- Buyer is a name, or "name (user name)".
        hashed(coalesce(buyer_user_id, nullif(regexp_extract(buyer, '\((\w+)\)\s*$', 1), ''), buyer)) as user_id,
        coalesce(ids.id, skus.id, titles.id, items.listing_id, items.sku, item_name) as id
    from items
    left join ids using (listing_id)
    left join skus using (sku)
    left join titles on item_name = title
    left join statuses using (order_id)
  # A review names only its order. It counts for the order's first item.
  reviewed: |
    select reviews.*, firsts.id, firsts.user_id
    from reviews
    left join (
        select order_id, id, user_id from sales
        qualify row_number() over (partition by order_id order by transaction_id, id) = 1
    ) as firsts using (order_id)

inputs:
  listings:
    from: offers
    views: [named_offers]
    select: |
      select
          line,
          id as listing_id,
          title,
          description,
          price,
          currency_code as currency,
          quantity is distinct from '0' as is_active,
          replace(tags, '_', ' ') as tags,
          materials,
          variation_1_type is not null as has_variations
      from named_offers
  purchases:
    from: items
    optional_joins: [offers, orders]
    views: [named_offers, sales]
    once_per: [order_id]
    select: |
      select
          line, user_id, id as listing_id, order_id, sale_date as purchased_at, quantity, price as unit_price, currency,
          status
      from sales
  ratings:
    from: reviews
    optional_joins: &joins [offers, items, orders]
    views: &views [named_offers, sales, reviewed]
    select: |
      select
          line,
          id as listing_id,
          user_id,
          star_rating as rating,
          date_reviewed as rated_at,
          case
              when id is null then 'the review names only an order, and no orders file has that order''s items'
          end as left_out
      from reviewed
  comments:
    from: reviews
    needs: [message]
    optional_joins: *joins
    views: *views
    select: |
      select
          line,
          order_id || '-' || md5(message)[:8] as comment_id,
          id as listing_id,
          user_id,
          message as text,
          date_reviewed as posted_at,
          case when not regexp_matches(coalesce(text, ''), '\S') then 'the review has no text' end as left_out
      from reviewed
