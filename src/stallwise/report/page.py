"""The sections, each with its finding and its held-out score, put into the template."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import duckdb
import jinja2

from stallwise.report.blocks import PALETTE, Content
from stallwise.report.marts import Marts
from stallwise.report.sections import (
    deals,
    overview,
    prices,
    ratings,
    recommendations,
    shops,
    similar_listings,
    toxicity,
)
from stallwise.runtime.errors import UserError

METRICS = {
    "rmse": "Typical error (RMSE)",
    "rmse_log": "Suggestions: typical error in ln(price)",
    "rmse_log_price": "Categories: typical error in ln(price)",
    "mse": "Regression: mean squared error",
    "category_precision_5": "Neighbors in the same category",
    "mean_auc": "Toxic ranked above harmless (AUC)",
    "ndcg_10": "Ranking quality (NDCG@10)",
    "buyer_correlation": "Correlation of buyers with neighbors'",
}


@dataclass(frozen=True)
class Section:
    name: str
    content: Callable[[Marts], Content]
    # It has something to show if any of these has rows.
    tables: tuple[str, ...]
    needs: str = ""


SECTIONS = (
    Section("overview", overview.content, ("model_runs",), "a build"),
    Section(
        "ratings", ratings.content, ("listing_ratings", "shop_ratings"), "a ratings input with single votes or tallies"
    ),
    Section(
        "prices",
        prices.content,
        ("price_suggestions", "category_prices", "price_regression_terms"),
        "listings with prices",
    ),
    Section(
        "deals", deals.content, ("deal_probabilities",), "listings with deal_outcome, or with listed_at and sold_at"
    ),
    Section(
        "similar_listings", similar_listings.content, ("similar_listings",), "listings with titles or descriptions"
    ),
    Section(
        "toxicity",
        toxicity.content,
        ("comment_toxicity",),
        "a comments input with labels, or toxicity_method: pretrained",
    ),
    Section(
        "recommendations",
        recommendations.content,
        ("recommendations",),
        "ratings or purchases with a user_id and a listing_id",
    ),
    Section("shops", shops.content, ("shop_segments",), "purchases with a user_id and a shop"),
)


def write_report(published: Path, output: Path) -> None:
    if not published.is_file():
        raise UserError(f"there is no {published}. A `dbt build` that passes writes it")
    if output.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{output} must end in .html")
    try:
        with duckdb.connect(published, read_only=True) as session:
            marts = Marts(session)
            sections = [_filled(section, marts) for section in SECTIONS]
            latest = marts.one("select max_by(dataset, run_id) as dataset, max(run_at) as run_at from model_runs")
    except (duckdb.IOException, duckdb.CatalogException) as error:
        raise UserError(f"{published} cannot be read as a published warehouse: {error}") from error
    loader = jinja2.PackageLoader("stallwise.report", "assets")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, finalize=lambda value: "" if value is None else value
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": list}
    plotly = (resources.files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    # A data set's name is often its folder, whose full path is no business of the report's readers.
    name = Path(latest["dataset"] or "marketplace").name
    page = templates.get_template("page.html").render(
        sections=sections, plotly=plotly, palette=PALETTE, name=name, **latest
    )
    output.write_text(page, encoding="utf-8")


def _filled(section: Section, marts: Marts) -> dict[str, Any]:
    named = {"id": section.name, "title": section.name.replace("_", " ").capitalize()}
    if not any(map(marts.has, section.tables)):
        query = (
            "select reason from model_runs where is_latest and analysis = ? and model_run_id is null order by "
            "part nulls first"
        )
        reasons = [row["reason"] for row in marts.rows(query, section.name)]
        return named | {
            "reason": reasons[0] if reasons else "its tables were not built, or have no rows",
            "needs": section.needs,
        }
    finding, blocks = section.content(marts)
    scores = marts.rows(
        """
        select metric, max(value) filter (is_chosen) as value, max(value) filter (is_baseline) as baseline,
            max(replace(method, '_', ' ')) filter (is_baseline) as baseline_name, bool_or(higher_is_better) as
                higher_is_better
        from model_metrics where analysis = ? and is_primary group by metric order by metric = 'rmse_log' desc, metric
            desc
        """,
        section.name,
    )
    return named | {
        "finding": finding,
        "blocks": blocks,
        "scores": [row | {"name": METRICS[row["metric"]]} for row in scores],
    }
