models:
  - name: rating_scale
    description: One row, with the lowest and highest rating and the step between ratings.

  - name: checked_listings
    description: Every row of raw_listings, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_descriptions
    description: Every row of raw_descriptions, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_ratings
    description: Every row of raw_ratings, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_purchases
    description: Every row of raw_purchases, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_comments
    description: Every row of raw_comments, typed and trimmed, with its verdict (loaded, rejected or superseded).

  - name: checked_shops
    description: Every row of raw_shops, typed and trimmed, with its verdict (loaded, rejected or superseded).
