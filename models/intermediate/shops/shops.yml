models:
  - name: int_compared_shops
    description: One row for each shop with enough buyers, numbered from 0, largest first. The largest are anchors.

  - name: int_shop_visits
    description: One row for each buyer and compared shop that they bought from. Buyers are held out whole.

  - name: int_shared_buyers
    description: One row for each shop, anchor and split with a buyer in common.
