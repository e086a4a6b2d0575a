models:
  - name: listing_ratings
    description: One row for each rated listing, with a rating that allows for how few votes it has.
    data_tests:
      - unique_key:
          name: listing_ratings_key
          arguments: {columns: [listing_id]}
      - ranked:
          name: listing_ratings_ranks
          arguments: {score: adjusted_rating, ties: true}
      - same_total:
          name: listing_ratings_keeps_every_vote
          arguments:
            total: sum(rating_count)
            source: ref('stallwise', 'stg_ratings')
            source_total: sum(vote_count) filter (listing_id is not null)
            fit: ref('stallwise', 'fit_ratings')
      - same_total:
          name: listing_ratings_keeps_every_star
          arguments:
            total: sum(rating_count * mean_rating)
            source: ref('stallwise', 'stg_ratings')
            source_total: sum(vote_count * rating) filter (listing_id is not null)
            fit: ref('stallwise', 'fit_ratings')
      - within_rating_scale
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'stg_ratings')", field: listing_id}
      - name: rating_count
        data_type: bigint
        description: Its votes.
      - name: mean_rating
        data_type: double
        description: The plain mean of the votes.
      - name: expected_rating
        data_type: double
        description: The posterior expectation of the mean rating.
      - name: adjusted_rating
        data_type: double
        description: The 5% quantile of that posterior. Sort by this.
      - name: rating_low
        data_type: double
        description: The lower end of its central interval, at `interval_level`.
      - name: rating_high
        data_type: double
        description: The upper end of that interval.
      - name: rank
        data_type: integer
        description: From 1, by adjusted rating and then by id.
      - name: posterior_votes
        data_type: double[]
        description: The votes for each step of the scale, lowest first, with the prior's added.
      - name: scale_min
        data_type: double
        description: The lowest step.
      - name: scale_max
        data_type: double
        description: The highest step.

  - name: shop_ratings
    description: One row for each rated shop, with a rating that allows for how few votes it has.
    data_tests:
      - unique_key:
          name: shop_ratings_key
          arguments: {columns: [shop_id]}
      - ranked:
          name: shop_ratings_ranks
          arguments: {score: adjusted_rating, ties: true}
      - same_total:
          name: shop_ratings_counts_every_voter_once
          arguments:
            total: sum(rating_count)
            source: ref('stallwise', 'stg_ratings')
            source_total: >-
              coalesce(sum(vote_count) filter (shop_id is not null and user_id is null), 0)
              + count(distinct (shop_id, user_id)) filter (shop_id is not null and user_id is not null and vote_count > 0)
            fit: ref('stallwise', 'fit_ratings')
      - within_rating_scale
    columns:
      - name: shop_id
        data_type: varchar
        description: The shop.
        data_tests:
          - relationships:
              arguments: {to: "ref('stallwise', 'stg_ratings')", field: shop_id}
      - name: rating_count
        data_type: bigint
        description: Its own votes and its listings'.
      - name: mean_rating
        data_type: double
        description: The plain mean of the votes.
      - name: expected_rating
        data_type: double
        description: The posterior expectation of the mean rating.
      - name: adjusted_rating
        data_type: double
        description: The 5% quantile of that posterior. Sort by this.
      - name: rating_low
        data_type: double
        description: The lower end of its central interval, at `interval_level`.
      - name: rating_high
        data_type: double
        description: The upper end of that interval.
      - name: rank
        data_type: integer
        description: From 1, by adjusted rating and then by id.
      - name: posterior_votes
        data_type: double[]
        description: The votes for each step of the scale, lowest first, with the prior's added.
      - name: scale_min
        data_type: double
        description: The lowest step.
      - name: scale_max
        data_type: double
        description: The highest step.

  - name: shop_trends
    description: One row for each shop with dated ratings, with the last `trend_days` against all the time before.
    data_tests:
      - unique_key:
          name: shop_trends_key
          arguments: {columns: [shop_id]}
      - holds:
          name: shop_trends_are_sound
          arguments:
            conditions:
              - (probability_worse is null) = (least(earlier_count, recent_count) = 0)
              - not is_declining or recent_rating < earlier_rating
    columns:
      - name: shop_id
        data_type: varchar
        description: The shop.
      - name: earlier_count
        data_type: bigint
        description: Its votes before the recent period.
      - name: recent_count
        data_type: bigint
        description: Its votes in that period.
      - name: earlier_rating
        data_type: double
        description: The plain mean of the earlier votes.
      - name: recent_rating
        data_type: double
        description: The plain mean of the recent ones.
      - name: probability_worse
        data_type: double
        description: That its true mean rating is lower now than it was. Null without votes in both periods.
      - name: is_declining
        data_type: boolean
        description: Whether the fall is clear, among all the shops, and large enough to act on.
      - name: earlier_line_count
        data_type: bigint
        description: Its order lines before the recent period, cancelled ones included.
      - name: recent_line_count
        data_type: bigint
        description: Those in that period.
      - name: earlier_refund_rate
        data_type: double
        description: Refunds, returns and chargebacks, as a share of the earlier lines. Null without any lines.
      - name: recent_refund_rate
        data_type: double
        description: The same for the recent lines.
      - name: earlier_cancellation_rate
        data_type: double
        description: The share of the earlier lines that were cancelled in any other way.
      - name: recent_cancellation_rate
        data_type: double
        description: The same for the recent lines.
      - name: recent_from
        data_type: date
        description: The first day of the recent period.
      - name: recent_to
        data_type: date
        description: Its last day, which is `as_of` or else that of the last rating.
