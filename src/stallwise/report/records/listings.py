from stallwise.report.marts import Marts
from stallwise.report.packing import Source
from stallwise.report.records.numbering import wanted

ASSURED_LISTINGS = 20_000

FIGURES = f"""
    {wanted("listing_numbers")}
    select
        listing_id, overview.title, shop_id, category, overview.is_active, seller_pays_shipping,
        coalesce(overview.price, prices.price) as price, prices.price_position, is_placeholder,
        estimate(prices.market_price) as market_price,
        estimate(market_low) as market_low, estimate(market_high) as market_high,
        estimate(prices.suggested_price) as suggested_price,
        estimate(prices.price_low) as price_low, estimate(prices.price_high) as price_high,
        round(deals.deal_probability, 4) as deal_probability, round(known_outcome, 3) as known_outcome,
        estimate(deals.best_price) as best_price, round(best_price_probability, 4) as best_price_probability,
        best_price_reason,
        ratings.rating_count, round(ratings.mean_rating, 4) as mean_rating,
        round(ratings.adjusted_rating, 4) as adjusted_rating, ratings.rank as rating_rank,
        round(rating_low, 2) as rating_low, round(rating_high, 2) as rating_high,
        rounded_votes(posterior_votes) as posterior_votes,
        purchase_count, comment_count, flagged_comment_count, recommended_count
    from wanted
    inner join listing_overview as overview using (listing_id)
    left join (from price_suggestions semi join wanted using (listing_id)) as prices using (listing_id)
    left join (from deal_probabilities semi join wanted using (listing_id)) as deals using (listing_id)
    left join (from listing_ratings semi join wanted using (listing_id)) as ratings using (listing_id)
    order by number
"""


def _entries(name: str, table: str, entry: str, order: str = "rank", other_key: str = "") -> str:
    """Joins a list with an entry for each of the listing's rows in a table. There, `listing` is that of `other_key`."""
    others = f"inner join listing_references as other on {other_key} = other.listing_id" if other_key else ""
    return f"""
        left join (
            select own.listing_id, list({entry} order by {order}) as {name}
            from (from {table} semi join wanted using (listing_id)) as own {others} group by all
        ) using (listing_id)
    """


_PRICE_DRIVER = """{
    'text': if(driver = 'shop', 'The shop''s usual prices', driver_text(driver, value)), 'effect': estimate(amount)
}"""
_DEAL_DRIVER = "{'text': driver_text(driver, value), 'effect': round(effect, 3)}"
_SENTENCE = "{'text': sentence, 'removed_as': case when is_removed then coalesce(reason, 'template') end}"
_SIMILAR = "{'listing': listing, 'similarity': round(similarity, 2), 'shared_words': shared_words}"
_TOGETHER = "{'listing': listing, 'order_count': order_count}"
DETAILS = f"""
    {wanted("listing_numbers")}
    select * exclude (listing_id, title, number) from wanted
    {_entries("price_drivers", "price_drivers", _PRICE_DRIVER)}
    {_entries("deal_drivers", "listing_deal_drivers", _DEAL_DRIVER)}
    {_entries("sentences", "description_sentences", _SENTENCE, order="position")}
    {_entries("similar_listings", "similar_listings", _SIMILAR, other_key="similar_listing_id")}
    {_entries("related_listings", "related_listings", "{'listing': listing}", other_key="related_listing_id")}
    {_entries("bought_together", "bought_together", _TOGETHER, other_key="related_listing_id")}
    order by number
"""


def figures(marts: Marts) -> Source:
    total = marts.count("listing_overview")
    return Source("listings", FIGURES, total, 10, chunk_rows=500, query_rows=50_000, assured_rows=ASSURED_LISTINGS)


def details(count: int) -> Source:
    return Source("listing_details", DETAILS, count, weight=6, chunk_rows=100)
