import math
from collections.abc import Callable
from itertools import product
from typing import Any

from stallwise.report import blocks as b
from stallwise.report.marts import Marts

MAX_TERMS, MAX_CATEGORIES, MAX_SLIDERS = 14, 14, 3
_TICKS = [round(step * 10**power, 6) for power in range(-6, 10) for step in (1, 3)]


def content(marts: Marts) -> b.Content:
    findings: list[str] = []
    blocks: list[b.Block] = []
    if marts.has("listing_overview"):
        blocks += _distribution(marts)
    if marts.has("price_suggestions"):
        usual = marts.one("""
            select median(price) as price, median(abs(price / market_price - 1)) as miss
            from price_suggestions where price_position is not null
        """)
        if usual["price"] is not None:
            findings.append(
                f"The median price is {b.amount(usual['price'])}, and half of all prices lie within "
                f"{usual['miss']:.0%} of the market price."
            )
    if marts.has("price_regression_terms"):
        formula = marts.chosen("prices", "regressions")
        blocks += _what_if(marts, formula) if marts.has("price_regression_designs") else []
        blocks += _regression(marts, formula)
    if marts.has("category_prices"):
        blocks += _categories(marts)
        ends = marts.one(
            "select max_by(category, typical_price) as dear, min_by(category, typical_price) as cheap, "
            "max(typical_price) / min(typical_price) as ratio from category_prices "
            "where model = ? and listing_count >= 10",
            marts.chosen("prices"),
        )
        if (ends["ratio"] or 0) > 1.05:
            findings.append(
                f"{b.short(ends['dear'])} costs {ends['ratio']:.1f} times as much as {b.short(ends['cheap'])}."
            )
    if marts.has("price_suggestions"):
        blocks += [_furthest(marts, position) for position in ("under", "over")]
    return " ".join(findings), blocks


def _price_axis(log: Callable[[float], float] = math.log, ticks: list[float] = _TICKS) -> dict[str, Any]:
    return {"tickvals": [log(price) for price in ticks], "ticktext": [f"{price:,}" for price in ticks]}


def _distribution(marts: Marts) -> list[b.Block]:
    traces = []
    for pays, name, color in (
        (True, "Seller pays shipping", b.TEAL),
        (False, "Buyer pays", b.ORANGE),
        (None, "Not stated", b.PALETTE[2]),
    ):
        bins = marts.columns(
            "select round(ln(price) * 5) / 5 as x, count(*) / sum(count(*)) over () as y from listing_overview "
            "where price > 0 and seller_pays_shipping is not distinct from ? group by 1 order by 1",
            pays,
        )
        traces += [b.line(name, bins["x"], bins["y"], color, fill="tozeroy", hoverinfo="skip")] if bins["x"] else []
    title = "Prices, by who pays shipping" if len(traces) > 1 else "Prices"
    layout = {"xaxis": _price_axis(), "yaxis": {"tickformat": ".0%"}, "showlegend": len(traces) > 1}
    return [b.Chart(title, traces, "Price", "Share of listings", layout=layout)] if traces else []


def _what_if(marts: Marts, formula: str) -> list[b.Block]:
    factors = marts.rows(
        f"""
        select attribute, any_value(usual_values) as usual_values
        from (select unnest(factors, recursive := true), spreads[term_number] as pull from price_regression_designs
            where formula = ?)
        where len(usual_values) > 1 group by attribute order by max(pull) desc, attribute limit {MAX_SLIDERS}
        """,
        formula,
    )
    values = {factor["attribute"]: factor["usual_values"] for factor in factors}
    answers = []
    for chosen in product(*values.values()) if values else []:
        given = dict(zip(values, chosen, strict=True))
        for row in marts.rows("from price_what_if(?) where formula = ?", given, formula):
            answers.append((b.amount(row["price"]), f"{b.amount(row['low'])} to {b.amount(row['high'])}"))
    written = {name: [f"{value:g}" for value in usual] for name, usual in values.items()}
    return (
        [b.Sliders("What if?", written, answers, "The regression's price and interval, with all else as is usual.")]
        if answers
        else []
    )


def _regression(marts: Marts, formula: str) -> list[b.Block]:
    terms = marts.rows(
        """
        select
            regexp_replace(term, '\\[T\\.(.*?)\\]', ': \\1', 'g') as name, standardized_estimate as middle,
            low * standardized_estimate / estimate as low, high * standardized_estimate / estimate as high
        from price_regression_terms where formula = ? and term != 'Intercept' and estimate != 0
        order by abs(standardized_estimate) desc, term
        """,
        formula,
    )
    shown = terms[:MAX_TERMS]
    note = f"{b.short(formula, 200)}. " + f"The {len(shown)} largest of {len(terms):,} terms." * (
        len(shown) < len(terms)
    )
    layout = {"yaxis": b.named_axis([term["name"] for term in shown]), "showlegend": False}
    axis, traces = "Effect of one standard deviation on ln(1 + price)", [b.ranges("", shown, range(len(shown)), b.TEAL)]
    blocks: list[b.Block] = [
        b.Chart("Regression terms", traces, axis, "", note, layout, max(b.rows_height(len(shown)), 320))
    ]
    if marts.has("price_regression_checks"):
        check = marts.columns("from price_regression_checks where formula = ? order by log_price", formula)
        kinds = ("Observed", b.INK, "solid"), ("Simulated", b.TEAL, "solid"), ("Fitted", b.GREY, "dot")
        traces = [
            b.line(name, check["log_price"], check[f"{name.lower()}_density"], color, dash=dash, hoverinfo="skip")
            for name, color, dash in kinds
        ]
        note = "A sound model simulates what was observed. Fitted prices lack the noise, and so are narrower."
        prices = _price_axis(math.log1p, [price for price in _TICKS if price >= 1])
        blocks.append(b.Chart("Observed against simulated", traces, "Price", "Density", note, {"xaxis": prices}))
    return blocks


def _categories(marts: Marts) -> list[b.Block]:
    models = marts.columns("select distinct model from category_prices order by 1")["model"]
    shown = {"unpooled": ("On its own", b.GREY), "varying_intercept": ("Partly pooled", b.TEAL)}
    shown = shown if shown.keys() <= set(models) else {models[0]: (models[0], b.TEAL)}
    total = marts.one("select count(distinct category) as n from category_prices")["n"]
    sizes = marts.rows(
        f"""
        select category, listing_count from category_prices where model = ?
        qualify (row_number() over (order by listing_count, category) - 1) % {-(-total // MAX_CATEGORIES)} = 0
        order by listing_count, category
        """,
        next(iter(shown)),
    )
    names = [row["category"] for row in sizes]
    query = """
        select category as name, ln(typical_price) as middle, ln(typical_low) as low, ln(typical_high) as high
        from category_prices where model = $1 and list_contains($2, category) order by list_position($2, category)
    """
    traces = [
        b.ranges(name, marts.rows(query, model, names), [at + 0.3 * side - 0.15 for at in range(len(names))], color)
        | {"hovertemplate": "%{hovertext}<extra></extra>"}
        for side, (model, (name, color)) in enumerate(shown.items())
    ]
    labels = [f"{b.short(row['category'].rpartition('/')[2], 18)} ({row['listing_count']:,})" for row in sizes]
    layout = {"yaxis": b.named_axis(labels), "xaxis": _price_axis()}
    note = f"Pooling draws a category with few listings toward the rest. {b.sampled(len(names), total, 'categories')}"
    chart = b.Chart("Category prices", traces, "Typical price", "", note, layout, b.rows_height(len(names)) + 40)
    if not marts.has("price_model_parameters"):
        return [chart]
    checks = marts.rows("""
        select model, max(r_hat) as r_hat, min(ess_bulk) as ess, max(divergences) as divergences, min(value) as error
        from price_model_parameters left join model_metrics on model = method and analysis = 'prices'
        group by model order by error, model
    """)
    rows = [
        [
            row["model"].replace("_", " "),
            row["error"] and f"{row['error']:.3f}",
            f"{row['r_hat']:.3f}",
            f"{row['ess']:,.0f}",
            row["divergences"],
        ]
        for row in checks
    ]
    note = "Sound sampling has an R-hat of at most 1.01, hundreds of effective draws and no divergence."
    return [
        chart,
        b.Table(
            "Category models and their sampler",
            ["Model", ">Held-out RMSE", ">R-hat", ">Draws", ">Diverged"],
            rows,
            note,
        ),
    ]


def _furthest(marts: Marts, position: str) -> b.Table:
    found = marts.rows(
        "from price_suggestions where price_position = ? and is_active "
        "order by greatest(price / market_high, market_low / price) desc, listing_id limit 8",
        position,
    )
    names = marts.titles([row["listing_id"] for row in found])
    rows = [[b.short(names[row["listing_id"]]), b.amount(row["price"]), b.amount(row["market_price"])] for row in found]
    return b.Table(f"Most {position}priced", ["Listing", ">Price", ">Market price"], rows)
