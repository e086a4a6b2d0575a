"""Each model's held-out score in plain units, beside that of a simple guess."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from stallwise.report.blocks import Block, Table
from stallwise.report.marts import Marts
from stallwise.report.wording import fit_name, percent


def price_miss(log_error: float) -> float:
    """A root mean squared error in ln(price), as a share of the price."""
    return math.expm1(log_error)


@dataclass(frozen=True)
class Measure:
    analysis: str
    part: str | None
    metric: str
    name: str
    guess: str
    written: Callable[[float], str] = percent
    # From the metric to the unit that is shown.
    converted: Callable[[float], float] = float


_MISS, _ONE_PRICE = "Typical miss of the price", "one price for all"
MEASURES = (
    Measure("prices", "suggestions", "rmse_log", _MISS, _ONE_PRICE, converted=price_miss),
    Measure("prices", "regressions", "mse", _MISS, _ONE_PRICE, converted=lambda mse: price_miss(math.sqrt(mse))),
    Measure("prices", None, "rmse_log_price", _MISS, _ONE_PRICE, converted=price_miss),
    Measure(
        "deals",
        None,
        "rmse",
        "Typical miss of the outcome",
        "the overall rate",
        lambda miss: f"{miss * 100:.0f} points",
    ),
    Measure("ratings", None, "rmse", "Typical miss of the next vote", "the overall mean", "{:.2f} stars".format),
    Measure("similar_listings", None, "category_precision_5", "Top five in the same category", "listings at random"),
    Measure(
        "shops", None, "buyer_correlation", "Correlation with neighbors' buyers", "the largest shops", "{:z.2f}".format
    ),
    Measure("toxicity", None, "mean_auc", "A toxic comment ranks above a harmless one", "a coin toss"),
    Measure("recommendations", None, "recall_10", "Later choices that were in the top ten", "the best sellers"),
)


def accuracy(marts: Marts) -> list[Block]:
    scores = marts.rows("""
        select analysis, part, metric, max(value) filter (is_chosen) as model,
            max(value) filter (is_baseline) as guess, bool_or(higher_is_better) as higher_is_better
        from model_metrics where isfinite(value) group by all having model is not null and guess is not null
    """)
    by_metric = {(score["analysis"], score["part"], score["metric"]): score for score in scores}
    rows = []
    for measure in MEASURES:
        if score := by_metric.get((measure.analysis, measure.part, measure.metric)):
            model, guess = measure.converted(score["model"]), measure.converted(score["guess"])
            # Every score that is better when higher is at most 1.
            error, guess_error = (1 - model, 1 - guess) if score["higher_is_better"] else (model, guess)
            removed = percent(1 - error / guess_error) if error < guess_error else "none"
            name, guessed = fit_name(measure.analysis, measure.part), f"{measure.written(guess)} ({measure.guess})"
            rows.append([name, measure.name, measure.written(model), guessed, removed])
    note = (
        "Each is measured on rows that its model did not see. A typical miss is the root mean squared error; for a "
        "price, 100% means twice or half as much. “Error removed” is "
        "the share of the simple guess's error that the model removes."
    )
    headers = ["Result", "Measure", ">Model", "Simple guess", ">Error removed"]
    title = "How far to trust each result"
    return [Table(id="accuracy", title=title, headers=headers, rows=rows, note=note, is_wide=True)] if rows else []
