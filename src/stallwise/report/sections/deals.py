from stallwise.report import charts
from stallwise.report.blocks import Bars, Block, Content
from stallwise.report.marts import Marts
from stallwise.report.sections.deal_drivers import drivers, telling_words
from stallwise.report.wording import capitalized, counted, percent, words

LEAST_KNOWN, PRICE_GROUPS, MOST_CORRELATED = 10, 10, 9


def content(marts: Marts) -> Content:
    known = marts.one("select avg(known_outcome) as rate, count(known_outcome) as count from deal_probabilities")
    findings = [f"A deal is {marts.summary['deal_meaning']}."] if marts.summary["deal_meaning"] else []
    if known["count"]:
        listings = counted(known["count"], "listing")
        findings.append(f"The deal rate is {percent(known['rate'])}, over {listings} with a known outcome.")
    if rates := marts.columns("from deal_calibration order by tenth")["deal_rate"]:
        findings.append(
            f"It is {percent(rates[-1])} in the tenth that the model finds likeliest, and {percent(rates[0])} in the "
            "least likely tenth."
        )
    blocks = [*drivers(marts), *_demand(marts), *telling_words(marts), *_rates(marts)]
    return Content(findings, blocks, diagnostics=[*_calibration(marts), *_correlations(marts)])


def _demand(marts: Marts) -> list[Block]:
    curve = marts.columns("from demand_curve order by price_ratio")
    ratios, chances = curve["price_ratio"], curve["deal_probability"]
    if not ratios:
        return []
    hover = "%{y:.0%} at %{x:.2f} times the market price<extra></extra>"
    traces = [charts.line("A typical listing", ratios, chances, charts.TEAL, hovertemplate=hover)]
    observed = marts.columns(f"""
        select median(ratio) as ratio, avg(known_outcome) as rate
        from (
            select price / market_price as ratio, known_outcome,
                ntile({PRICE_GROUPS}) over (order by price / market_price, listing_id) as tenth
            from price_suggestions inner join deal_probabilities using (listing_id)
            where known_outcome is not null and price > 0 and not is_placeholder
        )
        group by tenth having count(*) >= {LEAST_KNOWN} order by tenth
    """)
    if max(chances) > min(chances):
        note = (
            f"A typical listing's chance falls from {percent(chances[0])} at {ratios[0]:.2f} times its market price to "
            f"{percent(chances[-1])} at {ratios[-1]:.2f} times. This is learned from the prices that sellers chose, "
            "not from an experiment, so the true effect may be larger."
        )
    else:
        note = "The data shows no effect of the price on a deal, so the curve is level and no best price is given."
    if observed["ratio"]:
        dots: charts.Trace = {"mode": "markers", "marker": {"size": 8, "color": charts.ORANGE}, "hovertemplate": hover}
        traces.append(charts.line("Actual deal rates", observed["ratio"], observed["rate"], **dots))
        note += " Each dot is a tenth of the listings, which differ in more than price."
    axis = charts.log_axis(ratios + observed["ratio"], "\N{MULTIPLICATION SIGN}")
    layout = {"xaxis": axis, "yaxis": charts.SHARES | {"rangemode": "tozero"}}
    names = "Price against the market price", "Chance of a deal"
    return [charts.chart(traces, *names, layout, id="demand", title="The demand curve", note=note)]


def _rates(marts: Marts) -> list[Block]:
    blocks: list[Block] = []
    for dimension, title in (("weekday", "weekday of listing"), ("description_length", "characters of description")):
        query = f"from deal_rates where dimension = ? and known_count >= {LEAST_KNOWN} order by position"
        rows = [
            (f"{group['value']} ({group['known_count']:,})", group["deal_rate"], percent(group["deal_rate"]))
            for group in marts.rows(query, dimension)
        ]
        if len(rows) > 1:
            note = f"In brackets, the listings with a known outcome. A group needs {LEAST_KNOWN} to be shown."
            blocks.append(Bars(title=f"Deal rate by {title}", rows=rows, note=note))
    return blocks


def _calibration(marts: Marts) -> list[Block]:
    tenths = marts.columns("from deal_calibration order by tenth")
    given, rates = tenths["mean_probability"], tenths["deal_rate"]
    if not given:
        return []
    ends = [min(given + rates), max(given + rates)]
    traces = [
        charts.line("Perfect", ends, ends, charts.GREY, dash="dot", hoverinfo="skip"),
        charts.line("Each tenth of listings", given, rates, charts.TEAL, mode="lines+markers"),
    ]
    layout, note = dict.fromkeys(("xaxis", "yaxis"), charts.SHARES), "No listing's own outcome went into its chance."
    return [charts.chart(traces, "Predicted", "Actual deal rate", layout, title="Calibration of deals", note=note)]


def _correlations(marts: Marts) -> list[Block]:
    query = "from deal_correlations where first_column = 'deal_outcome' order by abs(correlation) desc, second_column"
    names = marts.columns(query)["second_column"][:MOST_CORRELATED]
    if len(names) < 2:
        return []
    pairs = marts.rows("from deal_correlations")
    found = {(pair["first_column"], pair["second_column"]): pair["correlation"] for pair in pairs}
    trace = {
        "type": "heatmap",
        "z": [[found.get((row, column)) for column in names] for row in names],
        "text": [charts.plain(words(f"{row} and {column}") for column in names) for row in names],
        "hovertemplate": "%{text}: %{z:.2f}<extra></extra>",
        "colorscale": [[0, charts.ORANGE], [0.5, "#ffffff"], [1, charts.TEAL]],
        "zmin": -1,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
    }
    numbers = [str(at + 1) for at in range(len(names))]
    layout = {
        "yaxis": charts.named_axis([f"{capitalized(words(name))} ({at + 1})" for at, name in enumerate(names)]),
        "xaxis": charts.named_axis(numbers) | {"range": None},
    }
    note = "The outcome and the numbers that follow it most closely. Green rise together, and orange the other way."
    return [charts.chart([trace], layout=layout, title="Correlations with a deal", note=note)]
