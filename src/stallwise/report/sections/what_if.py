"""The what-ifs: by a formula, which the page evaluates as the macro price_what_if does, and by category."""

import math
import re
from typing import Any

from stallwise.report.blocks import Block, Widget
from stallwise.report.marts import Marts, Row
from stallwise.report.packing import source
from stallwise.report.wording import capitalized, words
from stallwise.runtime.database import literal

# The page needs two numbers for each pair of terms.
MOST_TERMS = 200


def what_if(marts: Marts) -> list[Block]:
    """With the formula that has the most columns, among those that can be evaluated."""
    formulas = marts.columns(f"""
        select formula from (select formula, term_number, unnest(factors) as factor from price_regression_designs)
        group by formula having bool_and(factor.transform is not null) and max(term_number) <= {MOST_TERMS}
        order by count(distinct factor.attribute) desc, formula limit 1
    """)["formula"]
    if not formulas:
        return []
    terms = marts.rows(
        "select * exclude (formula) from price_regression_designs where formula = ? order by term_number", formulas[0]
    )
    factors = {factor["attribute"]: factor for term in terms for factor in term["factors"]}
    spellings = _spellings(marts)
    options = {"terms": terms, "fields": [_field(marts, factor, spellings) for factor in factors.values()]}
    note = (
        "A simple formula, which shows how prices go with each detail. A listing's own suggestion is more accurate. "
        "What you leave open counts as average, and widens the interval."
    )
    return [Widget(script="whatIf", options=options, id="what_if", title="What would it cost?", note=note)]


def category_what_if(marts: Marts) -> list[Block]:
    """Takes any category, of which a formula has at most the first level."""
    if not marts.has("category_price_predictions"):
        return []
    query = f"""
        select category, predictor_value, estimate(price) as price, estimate(low) as low, estimate(high) as high
        from category_price_predictions where model = {literal(marts.chosen("prices"))}
        order by category nulls last, predictor_value
    """
    return [
        Widget(
            script="categoryWhatIf",
            options={"predictor": capitalized(words(marts.summary["price_predictor"] or "predictor"))},
            source=source(marts, "category_predictions", query),
            id="category_what_if",
            title="What would it cost in a category?",
            note="The typical price of a new listing of which little else is known.",
        )
    ]


def _field(marts: Marts, factor: Row, spellings: dict[str, str]) -> dict[str, Any]:
    field = {"attribute": factor["attribute"], "label": capitalized(words(factor["attribute"]))}
    if factor["attribute"] == "department" and not marts.has("listing_attributes where attribute = 'department'"):
        field["label"] = "Top-level category"
    if factor["transform"] == "level":
        return field | {"choices": [(level, spellings.get(level, capitalized(level))) for level in factor["levels"]]}
    usual = factor["usual_values"]
    if usual == [0, 1]:
        return field | {"choices": [("1", "Yes"), ("0", "No")]}
    # Two digits of the range's width, or whole numbers.
    decimals = max(1 - math.floor(math.log10(usual[-1] - usual[0] or 1)), 0)
    return field | {"usual": [round(usual[0], decimals), round(usual[-1], decimals)]}


def _spellings(marts: Marts) -> dict[str, str]:
    """A formula's levels are in lower case. Its terms' names and the categories have most of them as written."""
    names = marts.columns("select distinct split_part(category, '/', 1) as name from listing_overview order by 1")[
        "name"
    ]
    terms = marts.columns("select term from price_regression_terms order by 1")["term"]
    names += [level for term in terms for level in re.findall(r"\[T\.(.*?)\]", term)]
    return {name.lower(): name for name in names if name}
