# The one home each of today's date, a listing's state and the orders.
models:
  - name: int_calendar
    description: >-
      One row, with the first and last day on which something was listed or sold, stray dates aside, and today.

  - name: int_listing_states
    description: >-
      One row for each listing of the listings input: whether it is on sale, when it was listed, its age, and whether
      and how soon it sold. Days are the marketplace's own, and a stray date of listing is unknown.

  - name: int_catalog
    description: One row for each listing that any input names, with whether it is on sale.

  - name: int_order_ledger
    description: >-
      One row for each order line, which is a sale, a refund or a cancellation. Its net quantity and amount are
      negative for a refund, and zero for a cancellation.

unit_tests:
  - name: stray_dates_do_not_move_today
    model: int_calendar
    given:
      - input: ref('stallwise', 'build_settings')
        rows: [{time_zone: Asia/Tokyo}]
      - input: ref('stallwise', 'stg_listings')
        format: sql
        rows: |
          select
              case n
                  when 0 then timestamp '2024-09-01' when 1 then timestamp '1970-01-01' when 2 then timestamp '2023-08-01'
                  else timestamp '2024-01-01 20:00' + to_days(n % 100)
              end as listed_at,
              case when n % 2 = 0 then timestamp '9999-12-31' end as sold_at
          from range(400) as numbers (n)
    expect:
      rows: [{first_day: "2024-01-02", last_day: "2024-04-10", today: "2024-04-10"}]

  - name: a_batch_listed_after_a_pause_is_no_stray
    model: int_calendar
    given:
      - input: ref('stallwise', 'build_settings')
        rows: [{time_zone: UTC}]
      - input: ref('stallwise', 'stg_listings')
        format: sql
        rows: |
          select timestamp '2024-01-01' + to_days(if(n < 90, n, 300)) as listed_at, null::timestamp as sold_at
          from range(100) as numbers (n)
    expect:
      rows: [{today: "2024-10-27"}]

  - name: a_return_is_had_but_not_liked
    model: int_user_listings
    given:
      - input: ref('stallwise', 'rating_scale')
        rows: [{rating_min: 1, rating_max: 5}]
      - input: ref('stallwise', 'stg_ratings')
        rows: []
      - input: ref('stallwise', 'int_order_ledger')
        rows:
          - {user_id: u, listing_id: kept, kind: sale, net_quantity: 1}
          - {user_id: u, listing_id: refunded_later, kind: sale, net_quantity: 1, net_amount: 9}
          - {user_id: u, listing_id: refunded_later, kind: refund, net_quantity: -1, net_amount: -9}
          - {user_id: u, listing_id: discounted, kind: sale, net_quantity: 1, net_amount: 9}
          - {user_id: u, listing_id: discounted, kind: refund, net_quantity: -1, net_amount: -2}
          - {user_id: u, listing_id: overwritten, kind: cancellation, net_quantity: 0}
          - {listing_id: of_a_guest, kind: sale, net_quantity: 1}
    expect:
      rows:
        - {listing_id: kept, is_liked: true}
        - {listing_id: refunded_later, is_liked: false}
        - {listing_id: discounted, is_liked: true}
        - {listing_id: overwritten, is_liked: false}
