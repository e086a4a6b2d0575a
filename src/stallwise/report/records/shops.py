from stallwise.report.marts import Marts
from stallwise.report.packing import Source
from stallwise.report.records.numbering import wanted

FIGURES = f"""
    {wanted("shop_numbers")}
    select
        shop_id, cards.shop_name, listing_count, active_listing_count, purchase_count, cards.buyer_count, revenue,
        estimate(median_price) as median_price, round(mean_deal_probability, 4) as mean_deal_probability,
        round(overpriced_share, 4) as overpriced_share, round(underpriced_share, 4) as underpriced_share,
        comment_count, flagged_comment_count, recommended_count,
        ratings.rating_count, round(mean_rating, 4) as mean_rating,
        round(ratings.adjusted_rating, 4) as adjusted_rating, ratings.rank as rating_rank,
        round(rating_low, 2) as rating_low, round(rating_high, 2) as rating_high,
        rounded_votes(posterior_votes) as posterior_votes,
        places.segment_id, label as segment_label, round(map_x, 3) as map_x, round(map_y, 3) as map_y,
        trends.* exclude (shop_id)
    from wanted
    inner join shop_scorecards as cards using (shop_id)
    left join shop_ratings as ratings using (shop_id)
    left join shop_segments as places using (shop_id)
    left join segments on places.segment_id = segments.segment_id
    left join (
        select shop_id, is_declining, earlier_count, recent_count, round(columns('_rat|probability'), 4)
        from shop_trends
    ) as trends using (shop_id)
    order by number
"""

DETAILS = f"""
    {wanted("shop_numbers")}
    select neighbors from wanted left join (
        select own.shop_id, list({{'shop': shop, 'similarity': round(similarity, 2)}} order by rank) as neighbors
        from (from shop_neighbors semi join wanted using (shop_id)) as own
        inner join shop_references as other on neighbor_shop_id = other.shop_id
        group by all
    ) using (shop_id)
    order by number
"""


def figures(marts: Marts) -> Source:
    return Source("shops", FIGURES, marts.count("shop_scorecards"), weight=5, chunk_rows=500, query_rows=40_000)


def details(count: int) -> Source:
    return Source("shop_details", DETAILS, count)
