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
      - name: rank
        data_type: integer
        description: From 1, nearest first.
      - name: neighbor_shop_id
        data_type: varchar
        description: The neighbor.
      - name: similarity
        data_type: double
        description: The cosine of the two shops' vectors, or with `shop_minkowski_p`, 1 / (1 + their distance).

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
            source: ref('stallwise', 'int_compared_shops')
            source_total: count(*)
            fit: ref('stallwise', 'fit_shops')
            if_fitted: true
    columns:
      - name: shop_id
        data_type: varchar
        description: The shop.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'stg_purchases')", field: shop_id}
      - name: shop_name
        data_type: varchar
        description: Its name, from the shops input.
      - name: buyer_count
        data_type: bigint
        description: Its distinct buyers.
      - name: segment_id
        data_type: integer
        description: From 1, by size at first. A segment keeps its number across refits. Null for an outlier.
      - name: map_x
        data_type: double
        description: The first axis of the map, which has no unit.
      - name: map_y
        data_type: double
        description: The second axis.
      - name: typicality
        data_type: double
        description: The cosine between the shop and the centre of its segment.

  - name: shop_segment_profiles
    description: One row for each segment.
    data_tests:
      - unique_key:
          name: shop_segment_profiles_key
          arguments: {columns: [segment_id]}
    columns:
      - name: segment_id
        data_type: integer
        description: The segment.
      - name: label
        data_type: varchar
        description: Its own name, from a category and words that half of its shops have, or else its most typical shops.
      - name: shop_count
        data_type: bigint
        description: Its shops.
      - name: typical_shops
        data_type: varchar
        description: The five nearest to its centre.
      - name: top_categories
        data_type: varchar
        description: Up to three categories that a third of its shops have, and clearly fewer of the others.
      - name: top_words
        data_type: varchar
        description: Up to five such words, from titles or else from shops' names.

  - name: shop_segment_curve
    description: One row for each number of segments that k-means tried.
    columns:
      - name: segment_count
        data_type: integer
        description: The number.
      - name: calinski_harabasz
        data_type: double
        description: The spread between segments against that within them.
      - name: silhouette
        data_type: double
        description: How much nearer a shop is to its own segment than to the next, from -1 to 1.
      - name: is_chosen
        data_type: boolean
        description: Whether it has the best silhouette, or is `shop_segment_count`.

  - name: shop_links
    description: One row for each pair of linked shops, both ways, on which the macro `shop_chain` travels.
    columns:
      - name: shop_id
        data_type: varchar
        description: A shop.
      - name: linked_shop_id
        data_type: varchar
        description: Its neighbor, or one whose neighbor it is.
      - name: similarity
        data_type: double
        description: As in `shop_neighbors`. For a bridge, the cosine.
      - name: is_bridge
        data_type: boolean
        description: Whether the link is there only to join two groups that have no neighbor in common.

unit_tests:
  - name: a_segment_has_a_name_of_its_own_that_is_true_of_its_shops
    model: shop_segment_profiles
    given:
      - input: ref('stallwise', 'shop_segments')
        format: sql
        rows: |
          select 's' || n as shop_id, null::varchar as shop_name, n // 4 + 1 as segment_id, -n as typicality
          from range(20) as shops (n)
      - input: ref('stallwise', 'stg_listings')
        format: sql
        rows: |
          select
              's' || n as shop_id,
              case when n < 4 then 'East/District ' || n when n < 12 then 'Toys' else 'Place ' || n end as category,
              case when n < 4 then 'Loft and garden' when n < 12 then 'Toy' end as title
          from range(20) as shops (n)
      - input: ref('stallwise', 'stg_stop_words')
        rows: [{word: and}]
    expect:
      rows:
        - {segment_id: 1, label: "East: garden, loft"}
        - {segment_id: 2, label: "Toys, like s4"}
        - {segment_id: 3, label: "Toys, like s8"}
        - {segment_id: 4, label: "Like s12, s13"}
        - {segment_id: 5, label: "Like s16, s17"}
