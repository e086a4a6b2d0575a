models:
  - name: shop_neighbors
    description: >-
      One row for each shop and rank: the ten shops whose buyers shop most like its own.
    data_tests:
      - unique_key:
          name: shop_neighbors_key
          arguments: {columns: [shop_id, neighbor_shop_id]}
      - ranked:
          name: shop_neighbors_ranks
          arguments:
            score: similarity
            within: shop_id
      - holds:
          name: shop_neighbors_ranges
          arguments:
            conditions:
              - rank <= 10
              - shop_id != neighbor_shop_id
              - similarity between -1 and 1
    columns:
      - name: shop_id
        data_type: varchar
        description: A shop with at least `shop_min_buyers` buyers.
        data_tests:
          - relationships:
              arguments: {to: ref('int_compared_shops'), field: shop_id}
      - name: rank
        data_type: integer
        description: From 1, nearest first.
      - name: neighbor_shop_id
        data_type: varchar
        description: The neighbor.
        data_tests:
          - relationships:
              arguments: {to: ref('int_compared_shops'), field: shop_id}
      - name: similarity
        data_type: double
        description: The cosine of the two shops' vectors, from -1 to 1.

  - name: shop_segments
    description: >-
      One row for each shop with at least `shop_min_buyers` buyers, with its segment and its place on a map.
    data_tests:
      - unique_key:
          name: shop_segments_key
          arguments: {columns: [shop_id]}
      - holds:
          name: shop_segments_ranges
          arguments:
            conditions:
              - coalesce(segment_id, 1) >= 1
              - isfinite(map_x) and isfinite(map_y)
      - same_total:
          name: shop_segments_covers_every_compared_shop
          arguments:
            total: count(*)
            source: ref('int_compared_shops')
            source_total: count(*)
            fit: ref('fit_shops')
    columns:
      - name: shop_id
        data_type: varchar
        description: The shop.
        data_tests:
          - relationships:
              arguments: {to: ref('stg_purchases'), field: shop_id}
      - name: shop_name
        data_type: varchar
        description: Its name, from the shops input.
      - name: buyer_count
        data_type: bigint
        description: Its distinct buyers.
      - name: segment_id
        data_type: integer
        description: From 1, largest segment first; null for an outlier.
      - name: map_x
        data_type: double
        description: The first axis of the map, which has no unit.
      - name: map_y
        data_type: double
        description: The second axis.
