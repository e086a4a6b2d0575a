models:
  - name: fit_shops
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model of shops.
    data_tests:
      - beats_baseline

  - name: scored_shop_links
    description: One row for each shop and rank, and one without a rank for each bridge between groups.

  - name: scored_shop_segments
    description: One row for each compared shop, with its segment and place on the map.

  - name: scored_shop_curve
    description: One row for each number of segments that was tried.
