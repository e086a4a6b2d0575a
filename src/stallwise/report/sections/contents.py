"""The sections in their order, and what stands in for one whose analysis has no results."""

from collections.abc import Callable
from dataclasses import dataclass

from stallwise.report.blocks import Content
from stallwise.report.marts import Marts
from stallwise.report.sections import deals, models, prices, ratings, recommendations, shops, similar_listings, toxicity
from stallwise.report.wording import why_no_result


@dataclass(frozen=True)
class Topic:
    # The analysis.
    id: str
    title: str
    content: Callable[[Marts], Content]
    # The analysis has results if any of these has rows.
    tables: str
    needs: str
    # Its name where the section has more to show than the analysis.
    results_name: str = ""


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    content: Content
    # Where the analysis has no results: its name, the reason, and the input that it needs.
    skipped: tuple[str, str, str] | None = None


TOPICS = (
    Topic(
        "prices",
        "Prices",
        prices.content,
        "price_suggestions category_prices price_regression_designs",
        "listings with prices",
    ),
    Topic(
        "deals", "Deals", deals.content, "deal_probabilities", "listings with deal_outcome, or listed_at and sold_at"
    ),
    Topic(
        "similar_listings",
        "Listings",
        similar_listings.content,
        "similar_listings",
        "listings with titles or descriptions",
        "similar listings",
    ),
    Topic(
        "shops",
        "Shops",
        shops.content,
        "shop_segments shop_neighbors",
        "purchases by buyers who use several shops",
        "segments and neighbors",
    ),
    Topic(
        "ratings",
        "Ratings",
        ratings.content,
        "listing_ratings shop_ratings",
        "a ratings input with single votes or tallies",
    ),
    Topic(
        "toxicity",
        "Moderation",
        toxicity.content,
        "comment_toxicity moderation_queue",
        "a comments input with labels, or toxicity_method: pretrained",
    ),
    Topic(
        "recommendations",
        "Recommendations",
        recommendations.content,
        "recommendations popular_by_category",
        "ratings or purchases with a user_id and a listing_id",
    ),
)


def filled_sections(marts: Marts) -> list[Section]:
    sections = [_filled(topic, marts) for topic in TOPICS]
    if marts.audience.shop_id is not None:
        # What the marketplace's data lacks is nothing that a seller can mend.
        sections = [Section(each.id, each.title, each.content) for each in sections if each.content.blocks]
    diagnostics = [block for section in sections for block in section.content.diagnostics]
    last = models.content(marts, diagnostics)
    return sections + [Section("models", "Data and models", last)] * bool(last.blocks)


def _filled(topic: Topic, marts: Marts) -> Section:
    if any(map(marts.has, topic.tables.split())):
        return Section(topic.id, topic.title, topic.content(marts))
    query = "from model_runs where is_latest and analysis = ? and model_run_id is null order by part nulls first"
    reason = next(map(why_no_result, marts.rows(query, topic.id)), "its tables were not built, or are empty")
    content = topic.content(marts) if topic.results_name else Content()
    return Section(topic.id, topic.title, content, (topic.results_name, reason, topic.needs))
