description: Avito Demand Prediction Challenge (Kaggle).

settings:
  deal_meaning: a sale, as far as Avito's own estimate of its probability tells
  currency: RUB
  price_attributes: &attributes [region, city, param_1, param_2, param_3, user_type, image_top_1, item_seq_number]
  deal_attributes: *attributes

sources:
  ads:
    files: [train.csv, test.csv]
    columns: [user_id, parent_category_name, category_name, title, description, price, activation_date]
    optional: [item_id, deal_probability, region, city, param_1, param_2, param_3, user_type, image_top_1, item_seq_number]

inputs:
  listings:
    from: ads
    # Some copies have no item_id. A hash of the ad stands in for it, so that the order of the rows does not matter.
    select: |
      select
          line,
          coalesce(item_id, left(md5(to_json([user_id, item_seq_number, title, description, price])), 16)) as listing_id,
          user_id as shop_id,
          title,
          description,
          concat_ws('/', replace(parent_category_name, '/', '-'), replace(category_name, '/', '-')) as category,
          price,
          activation_date as listed_at,
          deal_probability as deal_outcome,
          region, city, param_1, param_2, param_3, user_type, image_top_1, item_seq_number
      from ads
