models:
  - name: listing_overview
    description: One row for each listing in any input, with every analysis. A skipped one leaves nulls, or counts of 0.
    data_tests:
      - unique_key:
          name: listing_overview_key
          arguments: {columns: [listing_id]}
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: shop_id
        data_type: varchar
        description: Its shop.
      - name: title
        data_type: varchar
        description: Its title.
      - name: category
        data_type: varchar
        description: Its category.
      - name: is_active
        data_type: boolean
        description: Whether it can be bought.
      - name: price
        data_type: double
        description: Its price.
      - name: seller_pays_shipping
        data_type: boolean
        description: Whether the seller pays for shipping.
      - name: suggested_price
        data_type: double
        description: From `price_suggestions`.
      - name: price_low
        data_type: double
        description: From `price_suggestions`.
      - name: price_high
        data_type: double
        description: From `price_suggestions`.
      - name: price_position
        data_type: varchar
        description: From `price_suggestions`.
      - name: deal_probability
        data_type: double
        description: From `deal_probabilities`, while it is on sale.
      - name: rating_count
        data_type: bigint
        description: From `listing_ratings`.
      - name: mean_rating
        data_type: double
        description: From `listing_ratings`.
      - name: adjusted_rating
        data_type: double
        description: From `listing_ratings`.
      - name: purchase_count
        data_type: bigint
        description: Its purchases that were not cancelled.
      - name: comment_count
        data_type: bigint
        description: Its comments.
      - name: flagged_comment_count
        data_type: bigint
        description: Those in `moderation_queue`.
      - name: recommended_count
        data_type: bigint
        description: The users to whom it is recommended.
      - name: most_similar_listing_id
        data_type: varchar
        description: The first in `similar_listings`.
      - name: shop_segment_id
        data_type: integer
        description: Its shop's segment.
      - name: market_price
        data_type: double
        description: From `price_suggestions`.
      - name: best_price
        data_type: double
        description: From `deal_probabilities`, while it is on sale.

  - name: shop_scorecards
    description: One row for each shop in any input, with every analysis. A skipped one leaves nulls, or counts of 0.
    data_tests:
      - unique_key:
          name: shop_scorecards_key
          arguments: {columns: [shop_id]}
    columns:
      - name: shop_id
        data_type: varchar
        description: The shop.
      - name: shop_name
        data_type: varchar
        description: Its name.
      - name: listing_count
        data_type: bigint
        description: Its listings.
      - name: active_listing_count
        data_type: bigint
        description: Those that can be bought.
      - name: purchase_count
        data_type: bigint
        description: Its purchases that were not cancelled.
      - name: buyer_count
        data_type: bigint
        description: Its distinct buyers, without guests.
      - name: revenue
        data_type: double
        description: Its sales less its refunds, with those of guests. A cancelled line counts for nothing.
      - name: rating_count
        data_type: bigint
        description: From `shop_ratings`.
      - name: adjusted_rating
        data_type: double
        description: From `shop_ratings`.
      - name: rating_rank
        data_type: integer
        description: Its rank there.
      - name: median_price
        data_type: double
        description: Of its listings.
      - name: underpriced_share
        data_type: double
        description: The share of its priced listings whose `price_position` is `under`.
      - name: overpriced_share
        data_type: double
        description: The share whose position is `over`.
      - name: mean_deal_probability
        data_type: double
        description: Of its listings that are on sale.
      - name: comment_count
        data_type: bigint
        description: Comments on its listings.
      - name: flagged_comment_count
        data_type: bigint
        description: Those in `moderation_queue`.
      - name: recommended_count
        data_type: bigint
        description: The places that its listings have in `recommendations`.
      - name: segment_id
        data_type: integer
        description: From `shop_segments`.
      - name: segment_label
        data_type: varchar
        description: From `shop_segment_profiles`.
      - name: nearest_shop_id
        data_type: varchar
        description: The first in `shop_neighbors`.
      - name: earlier_rating
        data_type: double
        description: From `shop_trends`.
      - name: recent_rating
        data_type: double
        description: From `shop_trends`.
      - name: probability_worse
        data_type: double
        description: From `shop_trends`.
      - name: is_declining
        data_type: boolean
        description: From `shop_trends`.
      - name: recent_refund_rate
        data_type: double
        description: From `shop_trends`.
      - name: recent_cancellation_rate
        data_type: double
        description: From `shop_trends`.
