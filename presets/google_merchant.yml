description: A Google Merchant Center product feed, as text or a workbook. The variants of an item group are one product.

sources:
  feed:
    columns: [id, title, price, availability]
    optional:
      [description, product_type, google_product_category, item_group_id, external_seller_id, sale_price,
       sale_price_effective_date, brand, condition, color, size, material, pattern, gender, age_group]
    aliases:
      id: [g_id, offer_id]
      title: [g_title]
      description: [g_description]
      price: [g_price]
      availability: [g_availability]
      product_type: [g_product_type]
      brand: [g_brand]
      condition: [g_condition]
      color: [colour]

inputs:
  listings:
    from: feed
    select: |
      select
          line,
          id as listing_id,
          item_group_id as product_id,
          external_seller_id as shop_id,
          title,
          description,
          coalesce(product_type, google_product_category) as category,
          case when sale_price_effective_date is null then coalesce(sale_price, price) else price end as price,
          availability as is_active,
          brand, condition, color, size, material, pattern, gender, age_group
      from feed
