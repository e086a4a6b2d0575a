models:
  - name: int_compared_shops
    description: One row for each shop with enough buyers, numbered from 0, the anchors first.

  - name: int_shop_visits
    description: One row for each buyer and compared shop that they bought from. Buyers are held out whole.

  - name: int_shared_buyers
    description: One row for each shop, anchor and split with a buyer in common.

unit_tests:
  - name: a_buyer_counts_as_one_over_their_number_of_shops
    model: int_shared_buyers
    given:
      - input: ref('stallwise', 'int_shop_visits')
        format: sql
        rows: |
          select *, 'train' as split
          from (values (0, 0, true, 2), (0, 1, false, 2), (1, 0, true, 1), (2, 1, false, 1))
            as visits (buyer_number, shop_number, is_anchor, shop_count)
    expect:
      rows:
        - {shop_number: 0, anchor_number: 0, shared_weight: 1.5}
        - {shop_number: 1, anchor_number: 0, shared_weight: 0.5}
