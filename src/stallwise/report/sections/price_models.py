"""The diagnostics of the price formulas and the category models."""

import math

from stallwise.report import charts
from stallwise.report.blocks import Block, Table
from stallwise.report.marts import Marts
from stallwise.report.sections.accuracy import price_miss
from stallwise.report.wording import capitalized, short, words

MOST_TERMS, MOST_CATEGORIES, ROW_HEIGHT = 14, 14, 22


def diagnostics(marts: Marts) -> list[Block]:
    blocks: list[Block] = []
    if marts.has("price_regression_terms"):
        formula = marts.chosen("prices", "regressions")
        blocks += [_terms(marts, formula), *_simulation(marts, formula)]
    if (
        marts.count("(select distinct model from category_prices where model in ('unpooled', 'varying_intercept'))")
        == 2
    ):
        blocks.append(_pooling(marts))
    if marts.has("price_model_parameters"):
        blocks.append(_sampler(marts))
    return blocks


def _terms(marts: Marts, formula: str) -> Block:
    terms = marts.rows(
        r"""
        select
            replace(regexp_replace(term, '\[T\.(.*?)\]', ': \1', 'g'), '_', ' ') as name,
            exp(standardized_estimate) - 1 as middle,
            exp(low * standardized_estimate / estimate) - 1 as low,
            exp(high * standardized_estimate / estimate) - 1 as high
        from price_regression_terms where formula = ? and term != 'Intercept' and estimate != 0
        order by abs(standardized_estimate) desc, term
        """,
        formula,
    )
    shown = terms[:MOST_TERMS]
    note = f"The formula is {short(formula, 300)}. Lines are {marts.interval_name}s."
    note += f" These are the {len(shown)} largest of {len(terms):,} terms." * (len(shown) < len(terms))
    trace = charts.ranges("", shown, range(len(shown)), charts.TEAL)
    trace["hovertemplate"] = "%{hovertext}: %{x:+.1%}<extra></extra>"
    layout = {"yaxis": charts.named_axis([term["name"] for term in shown]), "xaxis": charts.SHARES}
    axis, height = "Change in price for one standard deviation", max(50 + ROW_HEIGHT * len(shown), 320)
    return charts.chart([trace], axis, layout=layout, height=height, title="Terms of the price formula", note=note)


def _simulation(marts: Marts, formula: str) -> list[Block]:
    check = marts.columns(
        "from price_regression_checks where formula = ? and log_price > 0 order by log_price", formula
    )
    if not (prices := [math.expm1(value) for value in check["log_price"]]):
        return []
    kinds = ("Observed", charts.INK, "solid"), ("Simulated", charts.TEAL, "solid"), ("Fitted", charts.GREY, "dot")
    traces = [
        charts.line(name, prices, check[f"{name.lower()}_density"], color, dash=dash, hoverinfo="skip")
        for name, color, dash in kinds
    ]
    note = "A sound formula simulates what was observed. Fitted prices lack the noise, and so are narrower."
    layout, title = {"xaxis": charts.log_axis(prices)}, "Observed against simulated prices"
    return [charts.chart(traces, "Price", "Density", layout, title=title, note=note)]


def _pooling(marts: Marts) -> Block:
    total = marts.count("category_prices where model = 'unpooled'")
    sizes = marts.rows(f"""
        select category, listing_count from category_prices where model = 'unpooled'
        qualify (row_number() over (order by listing_count, category) - 1) % {-(-total // MOST_CATEGORIES)} = 0
        order by listing_count, category
    """)
    query = """
        select category as name, typical_price as middle, typical_low as low, typical_high as high
        from category_prices where model = $1 and list_contains($2, category) order by list_position($2, category)
    """
    traces, ends = [], []
    for model, name, color, shift in (
        ("unpooled", "On its own", charts.GREY, -0.15),
        ("varying_intercept", "Partly pooled", charts.TEAL, 0.15),
    ):
        rows = marts.rows(query, model, [row["category"] for row in sizes])
        traces.append(charts.ranges(name, rows, [at + shift for at in range(len(rows))], color))
        ends += [row[end] for row in rows for end in ("low", "high")]
    labels = [f"{short(row['category'].rpartition('/')[2], 20)} ({row['listing_count']:,})" for row in sizes]
    layout = {"yaxis": charts.named_axis(labels), "xaxis": charts.log_axis(ends, most_ticks=5)}
    note = "Pooling draws a category with few listings, counted in brackets, toward the rest."
    note += f" These are {len(sizes)} of the {total:,} categories, of all sizes." * (len(sizes) < total)
    height = 90 + ROW_HEIGHT * len(sizes)
    return charts.chart(traces, "Typical price", layout=layout, height=height, title="Pooled categories", note=note)


def _sampler(marts: Marts) -> Block:
    checks = marts.rows("""
        select model, max(r_hat) as r_hat, min(ess_bulk) as draws, max(divergences) as divergences, min(value) as error
        from price_model_parameters left join model_metrics on model = method and metric = 'rmse_log_price'
        group by model order by error, model
    """)
    rows = [
        [
            capitalized(words(row["model"])),
            row["error"] and f"{price_miss(row['error']):.1%}",
            f"{row['r_hat']:.3f}",
            f"{row['draws']:,.0f}",
            row["divergences"],
        ]
        for row in checks
    ]
    return Table(
        title="Category models and their sampler",
        headers=["Model", ">Typical miss", ">R-hat", ">Effective draws", ">Diverged"],
        rows=rows,
        note="Sound sampling has an R-hat of at most 1.01, hundreds of effective draws and no divergence.",
    )
