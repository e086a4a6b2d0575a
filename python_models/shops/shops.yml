models:
  - name: fit_shops
    description: One row, with the run that holds the stored model and its held-out metrics.
    data_tests:
      - beats_baseline

  - name: scored_shop_neighbors
    description: One row for each compared shop and rank.

  - name: scored_shop_segments
    description: One row for each compared shop, with its segment and place on the map.
