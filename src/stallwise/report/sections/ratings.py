import numpy as np

from stallwise.report import charts
from stallwise.report.blocks import Block, Column, Content, Widget, paged_list
from stallwise.report.marts import Marts, Row
from stallwise.report.packing import source
from stallwise.report.wording import counted, short

MOST_DOTS = 2000
# By what is rated: where its names are, the name, and the other columns that its cell shows.
NAMES = {"listing": ("listing_overview", "title", ", category"), "shop": ("shop_scorecards", "shop_name", "")}


def content(marts: Marts) -> Content:
    things = [thing for thing in NAMES if marts.has(f"{thing}_ratings")]
    thing, (names, name, _) = things[0], NAMES[things[0]]
    rated = f"select ratings.*, {thing}_id as id from {thing}_ratings as ratings"
    best = marts.one(f"{rated} order by rank, id limit 1")
    by_mean = marts.one(f"{rated} order by mean_rating desc, rating_count desc, id limit 1")
    best_name = marts.one(f"select {name} as name from {names} where {thing}_id = ?", best["id"])["name"]
    findings = [
        "The adjusted rating allows for how few votes there are: the true mean is above it with a chance of 95%.",
        f"The top {thing}{f', “{short(best_name)}”,' if best_name else ''} has {_votes(best)}.",
    ]
    if by_mean["rank"] > best["rank"] and marts.audience.shop_id is None:
        findings.append(f"One with {_votes(by_mean)} has rank {by_mean['rank']:,}.")
    compared = [each for each in things if marts.count(f"{each}_ratings") > 1]
    blocks: list[Block] = [_comparison(marts, each) for each in compared]
    blocks += [_ranking(marts, each) for each in things if each == "listing" or marts.audience.shop_id is None]
    return Content(findings, blocks, diagnostics=[_adjustment(marts, thing)] * (marts.audience.shop_id is None))


def _votes(row: Row) -> str:
    return f"a mean of {row['mean_rating']:.2f} from {counted(row['rating_count'], 'vote')}"


def _comparison(marts: Marts, thing: str) -> Block:
    note = "The curves show where each true mean rating may lie: the fewer the votes, the wider."
    options = {"thing": thing}
    return Widget(
        script="comparison", options=options, id=f"compare_{thing}s", title=f"Which {thing} is better?", note=note
    )


def _ranking(marts: Marts, thing: str) -> Block:
    names, name, more = NAMES[thing]
    query = f"""
        select {thing}_id, {name}{more}, rank, rating_count,
            round(mean_rating, 4) as mean_rating, round(adjusted_rating, 4) as adjusted_rating
        from {thing}_ratings left join (select {thing}_id, {name}{more} from {names}) using ({thing}_id)
        order by rank, {thing}_id
    """
    columns = [
        Column("Listing", "listing") if thing == "listing" else Column("Shop", "shop"),
        Column("Rank", "count", "rank"),
        Column("Votes", "count", "rating_count"),
        Column("Mean", "decimal", "mean_rating"),
        Column("Adjusted", "decimal", "adjusted_rating"),
    ]
    rows = source(marts, f"rated_{thing}s", query, weight=0.3)
    return paged_list(rows, columns, thing, "rank", title=f"{thing.capitalize()}s by rating")


def _adjustment(marts: Marts, thing: str) -> Block:
    points = marts.columns(f"""
        select rating_count, round(mean_rating, 3) as mean, round(adjusted_rating, 3) as adjusted
        from {thing}_ratings order by hash({thing}_id) limit {MOST_DOTS}
    """)
    sizes = (4 + 2 * np.log(points["rating_count"])).clip(max=14).round(1).tolist()
    dots: charts.Trace = {
        "mode": "markers",
        "marker": {"size": sizes, "color": charts.TEAL, "opacity": 0.35},
        "customdata": points["rating_count"],
        "hovertemplate": "Votes: %{customdata:,}<br>mean %{x:.2f}, adjusted %{y:.2f}<extra></extra>",
    }
    ends, total = [min(points["mean"]), max(points["mean"])], marts.count(f"{thing}_ratings")
    traces = [
        charts.line("", ends, ends, charts.GREY, dash="dot", hoverinfo="skip"),
        charts.line("", points["mean"], points["adjusted"], **dots),
    ]
    note = "Larger dots have more votes, and stay nearer the line."
    note += f" This is a sample of {MOST_DOTS:,} of the {total:,} rated {thing}s." * (total > MOST_DOTS)
    title = "Mean against adjusted rating"
    return charts.chart(traces, "Mean rating", "Adjusted rating", {"showlegend": False}, title=title, note=note)
