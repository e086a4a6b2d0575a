models:
  - name: stg_listings
    description: One row for each listing, without HTML. Columns beyond the known ones are in the map `attributes`.
    data_tests:
      - unique_key:
          name: stg_listings_key
          arguments: {columns: [listing_id]}
      - holds:
          name: stg_listings_ranges
          arguments:
            conditions:
              - coalesce(price, 0) >= 0
              - coalesce(deal_outcome, 0) between 0 and 1

  - name: stg_descriptions
    description: One row for each listing whose text was given apart, without HTML.
    data_tests:
      - unique_key:
          name: stg_descriptions_key
          arguments: {columns: [listing_id]}

  - name: stg_ratings
    description: >-
      One row for each vote, or `vote_count` identical ones. The shop is the listing's where none was given.
    data_tests:
      - holds:
          name: stg_ratings_ranges
          arguments:
            conditions:
              - coalesce(listing_id, shop_id) is not null
              - step_number >= 0
              - vote_count >= 0

  - name: stg_purchases
    description: One row for each purchase that was not cancelled. The shop is the listing's where none was given.
    data_tests:
      - holds:
          name: stg_purchases_ranges
          arguments:
            conditions:
              - user_id is not null
              - coalesce(listing_id, shop_id) is not null

  - name: stg_comments
    description: >-
      One row for each comment, without HTML. The map `labels` holds its toxicity labels, null where unknown.
    data_tests:
      - unique_key:
          name: stg_comments_key
          arguments: {columns: [comment_id]}

  - name: stg_shops
    description: One row for each named shop.
    data_tests:
      - unique_key:
          name: stg_shops_key
          arguments: {columns: [shop_id]}

  - name: stg_cancelled_statuses
    description: The seed cancelled_statuses, read from its file.

  - name: stg_quality_thresholds
    description: The seed quality_thresholds, read from its file.
