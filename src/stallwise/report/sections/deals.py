from stallwise.report import blocks as b
from stallwise.report.marts import Marts

MAX_CORRELATED = 9


def content(marts: Marts) -> b.Content:
    known = marts.one("select avg(known_outcome) as rate from deal_probabilities")
    finding = f"The deal rate is {known['rate']:.0%}." if known["rate"] is not None else ""
    blocks: list[b.Block] = []
    if marts.has("deal_drivers"):
        columns = marts.columns(
            "select replace(driver, '_', ' ') as driver, effect from deal_drivers where word is null order by "
            "rank limit 12"
        )
        finding += f" It depends most on {', '.join(columns['driver'][:3])}."
        blocks.append(
            b.bars("Drivers", columns["driver"], columns["effect"], "Average change in probability, either way", ".1%")
        )
        words = marts.columns("""
            select word, effect from deal_drivers where word is not null
            qualify row_number() over (partition by effect > 0 order by rank) <= 6 order by effect desc, word
        """)
        blocks += (
            [b.bars("Words that help and hurt", words["word"], words["effect"], "Usual change in probability", ".1%")]
            if words["word"]
            else []
        )
    if marts.has("deal_calibration"):
        tenths = marts.columns("from deal_calibration order by tenth")
        given, rates = tenths["mean_probability"], tenths["deal_rate"]
        finding += f" It is {rates[-1]:.0%} in the likeliest tenth, and {rates[0]:.0%} in the least likely."
        ends = [min(given + rates), max(given + rates)]
        traces = [
            b.line("Perfect", ends, ends, b.GREY, dash="dot", hoverinfo="skip"),
            b.line("Each tenth of listings", given, rates, b.TEAL, mode="lines+markers"),
        ]
        shares = {axis: {"tickformat": ".0%"} for axis in ("xaxis", "yaxis")}
        blocks.append(
            b.Chart(
                "Calibration",
                traces,
                "Predicted",
                "Actual deal rate",
                "Each listing is scored by a model that did not see its outcome.",
                shares,
            )
        )
    if marts.has("deal_correlations"):
        blocks.append(_correlations(marts))
    for dimension, title in (
        (("weekday", "weekday of listing"), ("description_length", "characters of description"))
        if marts.has("deal_rates")
        else ()
    ):
        groups = marts.columns("from deal_rates where dimension = ? and known_count >= 10 order by position", dimension)
        names = [f"{value} ({count:,})" for value, count in zip(groups["value"], groups["known_count"], strict=True)]
        blocks += (
            [
                b.bars(
                    f"Deal rate by {title}",
                    names,
                    groups["deal_rate"],
                    "Deal rate",
                    ".0%",
                    "In brackets, the listings with a known outcome.",
                )
            ]
            if names
            else []
        )
    return finding, blocks


def _correlations(marts: Marts) -> b.Chart:
    query = (
        "select second_column from deal_correlations where first_column = 'deal_outcome' order by "
        "abs(correlation) desc, 1"
    )
    names = marts.columns(query)["second_column"][:MAX_CORRELATED]
    found = {
        (row["first_column"], row["second_column"]): row["correlation"] for row in marts.rows("from deal_correlations")
    }
    trace = {
        "type": "heatmap",
        "z": [[found.get((row, column)) for column in names] for row in names],
        "text": [b.plain((f"{row} and {column}" for column in names), 200) for row in names],
        "hovertemplate": "%{text}: %{z:.2f}<extra></extra>",
        "colorscale": [[0, b.ORANGE], [0.5, "#ffffff"], [1, b.TEAL]],
        "zmin": -1,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
    }
    numbered = [f"{at + 1} {name}" for at, name in enumerate(names)]
    layout = {"yaxis": b.named_axis(numbered), "xaxis": b.named_axis(range(1, len(names) + 1)) | {"range": None}}
    return b.Chart(
        "Correlations",
        [trace],
        note="The outcome and the numbers that follow it most closely. Green rises together, and orange the other way.",
        layout=layout,
    )
