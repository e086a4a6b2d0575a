models:
  - name: recommendations
    description: >-
      One row for each user and rank: `list_length` listings on sale, or all that the user may be offered.
    data_tests:
      - unique_key:
          name: recommendations_key
          arguments: {columns: [user_id, listing_id]}
      - ranked:
          name: recommendations_ranks
          arguments:
            score: score
            within: user_id
      - holds:
          name: recommendations_ranges
          arguments:
            conditions:
              - rank <= 100
              - isfinite(score)
              - (source in ('popularity', 'trending', 'newest')) = (because_listing_id is null)
    columns:
      - name: user_id
        data_type: varchar
        description: The user.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'int_users')", field: user_id}
      - name: rank
        data_type: integer
        description: From 1, best first.
      - name: listing_id
        data_type: varchar
        description: The recommended listing.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'int_recommendable_listings')", field: listing_id}
      - name: score
        data_type: double
        description: Orders one user's list. Above 0 if ranked, 0 in a place kept for new listings, and below 0 to fill up.
      - name: source
        data_type: varchar
        description: >-
          What speaks most for it: the method (`linear`, `autoencoder` or `blend`), `liked_next`, `similar_listing`,
          `buy_again`, `viewed`, `popularity`, `trending` or `newest`.
      - name: because_listing_id
        data_type: varchar
        description: The user's listing that speaks most for this one. Null for `popularity`, `trending` and `newest`.
      - name: because_action
        data_type: varchar
        description: "What the user did with that listing: `bought`, `rated` or `viewed`, which stands for any event."

  - name: related_listings
    description: Up to `list_length` rows for each listing, with what people who liked it also liked.
    data_tests:
      - ranked:
          name: related_listings_ranks
          arguments:
            score: score
            within: listing_id
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: rank
        data_type: integer
        description: From 1, strongest first.
      - name: related_listing_id
        data_type: varchar
        description: An active listing of another product.
      - name: score
        data_type: double
        description: How much having the one speaks for the other.

  - name: bought_together
    description: Up to `list_length` rows for each listing, with what is in the same orders more often than by chance.
    data_tests:
      - ranked:
          name: bought_together_ranks
          arguments:
            score: score
            within: listing_id
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: rank
        data_type: integer
        description: From 1, strongest first.
      - name: related_listing_id
        data_type: varchar
        description: An active listing of another product.
      - name: score
        data_type: double
        description: The orders with both, over the geometric mean of the orders with each. From 0 to 1.
      - name: order_count
        data_type: integer
        description: The orders with both, which are at least two.

  - name: popular_by_category
    description: Up to `list_length` rows for each category and kind, with listings that are on sale and have sold.
    data_tests:
      - ranked:
          name: popular_by_category_ranks
          arguments:
            score: score
            within: category, kind
    columns:
      - name: category
        data_type: varchar
        description: A category at any level, such as `Home` or `Home/Lamps`.
      - name: kind
        data_type: varchar
        description: "`best_selling`, or `trending` for what sold clearly more in the last four weeks than before."
      - name: rank
        data_type: integer
        description: From 1.
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: score
        data_type: double
        description: The order lines less the refunds, or for `trending` the rise in standard errors.

  - name: event_weights
    description: One row for each type of event, with how much it counts toward recommendations.
    columns:
      - name: event_type
        data_type: varchar
        description: As in the input, in lower case.
      - name: event_count
        data_type: bigint
        description: The pairs of a user and a listing that have such an event.
      - name: conversion_rate
        data_type: double
        description: The share of them in which the user then bought the listing or rated it well.
      - name: weight
        data_type: double
        description: Against 1 for a purchase.

  - name: popular_listings
    description: The most liked listings on sale, which are the list for an anonymous visitor.
    columns:
      - name: rank
        data_type: integer
        description: From 1.
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: score
        data_type: double
        description: From -1 to 0, as in `recommendations`.

  - name: sample_histories
    description: The latest twelve listings of fifty users, against which to check their recommendations by eye.
    columns:
      - name: user_id
        data_type: varchar
        description: The user.
      - name: listing_id
        data_type: varchar
        description: A listing that they bought or rated.
      - name: is_liked
        data_type: boolean
        description: False if they rated it in the lower half of the scale.
      - name: first_at
        data_type: timestamp
        description: When they first did.
