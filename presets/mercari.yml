description: Mercari Price Suggestion Challenge (Kaggle). The test file's listings are priced, not learned from.

settings:
  currency: USD
  price_attributes: [brand_name, item_condition_id]

sources:
  items:
    files: [train.tsv, test.tsv]
    columns: [name, item_condition_id, category_name, brand_name, shipping, item_description]
    optional: [train_id, test_id, price]

inputs:
  listings:
    from: items
    # Both files count their ids from 0. A price of 0 falls under price_min, and is unknown.
    select: |
      select
          line,
          coalesce('train-' || train_id, 'test-' || test_id) as listing_id,
          name as title,
          nullif(item_description, 'No description yet') as description,
          category_name as category,
          price,
          shipping as seller_pays_shipping,
          brand_name,
          item_condition_id
      from items
