"""The listings, and what was done with their descriptions."""

from stallwise.report.blocks import Block, Column, Content, paged_list
from stallwise.report.marts import Marts
from stallwise.report.packing import source
from stallwise.report.records import listings
from stallwise.report.wording import counted, percent

FIGURES = (
    Column("Shop", "shop"),
    Column("On sale", "yes_no", "is_active"),
    Column("Price", "money", "price"),
    Column("Market price", "money", "market_price"),
    Column("Chance of a deal", "chance", "deal_probability"),
    Column("Adjusted rating", "decimal", "adjusted_rating"),
    Column("Purchases", "count", "purchase_count"),
)


def content(marts: Marts) -> Content:
    rows = listings.figures(marts)
    if not rows.total:
        return Content()
    findings = ["Open a listing for all that is known of it."]
    if with_similar := marts.count("similar_listings where rank = 1"):
        findings.append(f"{counted(with_similar, 'listing has', 'listings have')} a list of others like them.")
    removed = marts.one(
        "select sum(strlen(sentence) * is_removed::int) / sum(strlen(sentence)) as share from description_sentences"
    )
    if removed["share"]:
        findings.append(
            f"In comparing them, {percent(removed['share'])} of the text was ignored as policy or template."
        )
    columns = [Column("Listing", "listing"), *FIGURES[marts.audience.shop_id is not None :]]
    block = paged_list(rows, columns, "listing", "-purchase_count", id="all_listings", title="All listings")
    return Content(findings, [block], diagnostics=_topics(marts))


def _topics(marts: Marts) -> list[Block]:
    query = """
        select words, sentence_count, is_policy, round(share_removed, 4) as share_removed from description_topics
        order by is_policy desc, sentence_count desc, topic_id
    """
    columns = [
        Column("Words", "text", "words"),
        Column("Policy", "yes_no", "is_policy"),
        Column("Sentences", "count", "sentence_count"),
        Column("Removed", "share", "share_removed"),
    ]
    rows = source(marts, "topics", query)
    return [paged_list(rows, columns, "topic", title="Topics of the descriptions' sentences")] if rows.total else []
