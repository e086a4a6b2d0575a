import numpy as np

from stallwise.analyses.ratings.posterior import probability_below
from stallwise.report.blocks import GREY, ORANGE, TEAL, Chart, Content, line, plain, sampled, short
from stallwise.report.marts import Marts, Row

MAX_POINTS, GRID = 2000, 60


def content(marts: Marts) -> Content:
    level = "listing" if marts.has("listing_ratings") else "shop"
    rated = f"(select *, {level}_id as id from {level}_ratings)"
    total = marts.one(f"select count(*) as n, min(mean_rating) as low, max(mean_rating) as high from {rated}")
    best = marts.one(f"from {rated} order by rank limit 1")
    by_mean = marts.one(f"from {rated} order by mean_rating desc, rating_count, id limit 1")
    points = marts.columns(f"select * exclude (posterior_votes) from {rated} order by hash(id) limit {MAX_POINTS}")
    compared = [best, by_mean, *marts.rows(f"from {rated} order by rating_count desc, id limit 8")]
    compared = list(
        {row["id"]: row for row in compared + marts.rows(f"from {rated} order by hash(id) limit 15")}.values()
    )
    ids = points["id"] + [row["id"] for row in compared]
    names = marts.titles(ids) if level == "listing" else {key: key for key in ids}

    finding = f"The best rated {level} is “{short(names[best['id']])}”, with {_votes(best)}."
    if by_mean["rank"] > 1:
        finding += (
            f" By the plain mean, one with {_votes(by_mean)} would lead; adjusted, it is number {by_mean['rank']:,}."
        )
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": points["mean_rating"],
        "y": np.round(points["adjusted_rating"], 3).tolist(),
        "marker": {
            "size": (4 + 2 * np.log(points["rating_count"])).clip(max=14).round(1).tolist(),
            "color": TEAL,
            "opacity": 0.35,
        },
        "hovertext": plain(
            f"{short(names[key], 40)} ({count:,})"
            for key, count in zip(points["id"], points["rating_count"], strict=True)
        ),
        "hovertemplate": "%{hovertext}<br>mean %{x:.2f}, adjusted %{y:.2f}<extra></extra>",
    }
    ends = [total["low"], total["high"]]
    note = (
        f"Larger dots have more votes, and stay nearer the line. {sampled(len(points['id']), total['n'], level + 's')}"
    )
    scatter = Chart(
        "Raw against adjusted",
        [line("", ends, ends, GREY, dash="dot", hoverinfo="skip"), dots],
        "Mean rating",
        "Adjusted rating",
        note,
        {"showlegend": False},
        380,
    )
    options = [(str(at), f"{short(names[row['id']], 40)} ({_votes(row)})") for at, row in enumerate(compared)]
    curves = [_density(row) for row in compared]
    traces = [
        line(names[row["id"]], *curve, color, meta=[picker, str(at)], fill="tozeroy", hoverinfo="skip")
        for picker, color in (("First", TEAL), ("Second", ORANGE))
        for at, (row, curve) in enumerate(zip(compared, curves, strict=True))
    ]
    note = (
        "Where each true mean rating may lie: the fewer the votes, the wider. "
        f"{sampled(len(compared), total['n'], level + 's')}"
    )
    pickers = {"First": options, "Second": options[1:] + options[:1]}
    layout = {"yaxis": {"showticklabels": False}}
    return finding, [
        scatter,
        Chart(f"Two {level}s side by side", traces, "True mean rating", "", note, layout, 290, pickers=pickers),
    ]


def _votes(row: Row) -> str:
    return f"{row['mean_rating']:.2f} from {row['rating_count']:,} vote{'s' * (row['rating_count'] != 1)}"


def _density(row: Row) -> tuple[list[float], list[float]]:
    alphas, stars = (
        np.array([row["posterior_votes"]]),
        np.linspace(row["scale_min"], row["scale_max"], len(row["posterior_votes"])),
    )
    middle = row["expected_rating"]
    spread = np.sqrt(np.average((stars - middle) ** 2, weights=alphas[0]) / (alphas.sum() + 1))
    margin = 1e-3 * spread
    x = np.linspace(max(middle - 5 * spread, stars[0] + margin), min(middle + 5 * spread, stars[-1] - margin), GRID)
    below = probability_below(np.repeat(alphas, len(x), axis=0), stars, x)
    return ((x[1:] + x[:-1]) / 2).round(5).tolist(), np.maximum(np.diff(below) / np.diff(x), 0).round(4).tolist()
