models:
  - name: int_buyers
    description: One row for each user who bought from a shop, numbered from 0. Buyers are held out whole.

  - name: int_purchased_shops
    description: One row for each shop in purchases, with a number for its id.

  - name: int_shop_buyers
    description: One row for each buyer and shop that they bought from.

  - name: int_compared_shops
    description: One row for each shop with enough buyers, numbered from 0, the anchors first.

  - name: int_shop_visits
    description: int_shop_buyers for the compared shops, by their numbers.
