"""The first screen: what the data covers, what to act on, what was left out, and what has changed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from babel.numbers import get_currency_name

from stallwise.report.blocks import Action
from stallwise.report.marts import Audience, Marts
from stallwise.report.packing import Packed
from stallwise.report.wording import (
    capitalized,
    counted,
    day,
    fit_name,
    listed,
    noun,
    percent,
    why_no_result,
    words,
)

MOST_REASONS = 5
# A typical price that has moved less is not news.
LEAST_PRICE_CHANGE = 0.01
DETAIL_NAMES = {"listings": "Descriptions, reasons and similar listings", "shops": "Neighbors", "users": "Histories"}


@dataclass(frozen=True)
class Line:
    text: str
    # The id of the card or section that says more.
    target: str = ""
    is_warning: bool = False


def overview(marts: Marts, actions: Sequence[Action], title: str | None) -> dict[str, Any]:
    latest = marts.one("select max_by(dataset, run_id) as dataset, max(run_at) as run_at from model_runs")
    is_demo, shop_id = latest["dataset"] == "demo", marts.audience.shop_id
    name = title or ("The synthetic demo marketplace" if is_demo else _dataset_name(latest["dataset"] or "Marketplace"))
    built = f"Built on {day(latest['run_at'])} at {latest['run_at']:%H:%M} UTC." if latest["run_at"] else ""
    coverage = " ".join(filter(None, [*_coverage(marts), built, "All figures are synthetic." * is_demo]))
    shared = {"coverage": coverage, "actions": actions, "shop_id": shop_id, "sees_users": marts.audience.sees_users}
    if shop_id is not None:
        shop = marts.one("select coalesce(shop_name, 'Shop ' || shop_id) as name from shop_scorecards")
        return shared | {"name": shop["name"], "marketplace": name}
    left_out, changes = _left_out(marts), _input_changes(marts)
    return shared | {
        "name": name,
        "totals": _totals(marts),
        "left_out": left_out[0],
        "omissions": [*left_out[1:], *_unused_values(marts), *_unlisted(marts)],
        "missing_results": _missing_results(marts),
        "changes": changes + _model_changes(marts),
    }


def contents_note(packs: Mapping[str, Packed], audience: Audience) -> str:
    def part(name: str) -> str:
        count, total, thing = packs[name].count, packs[name].source.total, name.removesuffix("s")
        return f"{count:,} of the {total:,} {name}" if count < total else "all " * (total > 1) + counted(total, thing)

    names = [name for name in ("listings", "shops", "users") if packs[name].source.total]
    names = [name for name in names if name != "shops" or audience.shop_id is None]
    sentences = [f"This file holds {listed([part(name) for name in names])}."] if names else []
    if any(packs[name].count < packs[name].source.total for name in names):
        sentences.append("Those at the top of a work list come first, and then the best sellers.")
    for name in names:
        details = packs[f"{name.removesuffix('s')}_details"]
        if details.count < details.source.total:
            sentences.append(f"{DETAIL_NAMES[name]} are in for {details.count:,} of these {name}.")
    if any(packed.count < packed.source.total for packed in packs.values()):
        sentences.append(
            "For more, write the report with a larger --max-mb, or with --shop ID for one shop's complete one."
        )
    if audience.shop_id is not None:
        sentences.append("It has no figures of any other shop, and names no buyer.")
    elif packs["users"].count:
        sentences.append("Users' ids and histories are in the file, so share it with care.")
    else:
        sentences.append("Users' ids and histories are not in the file.")
    return " ".join(sentences)


def _dataset_name(dataset: str) -> str:
    """Unless a setting names it, a data set goes by its location, whose full path is no business of the readers."""
    is_location = re.match(r"[/\\]|[A-Za-z]:[/\\]|\w+://", dataset)
    return re.split(r"[/\\]", dataset.rstrip("/\\"))[-1] or dataset if is_location else dataset


def _coverage(marts: Marts) -> list[str]:
    if not marts.has("dataset_summary"):
        return []
    first, last, currency = (marts.summary[key] for key in ("first_day", "last_day", "currency"))
    period = "The data has no dates."
    if first:
        period = f"Data of {day(first)}." if first == last else f"Data from {day(first)} to {day(last)}."
    if currency:
        name = get_currency_name(currency, count=2, locale="en")
        return [period, f"Amounts are in {name}{f' ({currency})' * (name != currency)}."]
    has_amounts = marts.has("listing_overview where price > 0") or marts.has("shop_scorecards where revenue != 0")
    return [period, "The data names no currency, so amounts are as given." * has_amounts]


def _totals(marts: Marts) -> list[tuple[str, str]]:
    found = marts.one("""
        from (select count(*) as listings, count(*) filter (is_active) as on_sale from listing_overview),
            (select count(*) as shops, sum(revenue) as revenue from shop_scorecards),
            (select sum(rating_count)::bigint as listing_votes from listing_ratings),
            (select sum(rating_count)::bigint as shop_votes from shop_ratings)
    """)
    rows = marts.columns("select input, sum(rows_loaded)::bigint as loaded from input_summary group by input")
    loaded = dict(zip(rows["input"], rows["loaded"], strict=True))
    counts = {"listing": found["listings"], "shop": found["shops"]}
    counts |= {thing: loaded.get(f"{thing}s", 0) for thing in ("purchase", "rating", "comment")}
    # One row of ratings may stand for many votes.
    counts["rating"] = max(counts["rating"], found["listing_votes"] or 0, found["shop_votes"] or 0)
    totals = [(f"{count:,}", noun(count, thing)) for thing, count in counts.items() if count]
    if 0 < found["on_sale"] < found["listings"]:
        totals.insert(1, (f"{found['on_sale']:,}", "on sale"))
    return totals + ([(marts.money(found["revenue"]), "net revenue")] if found["revenue"] else [])


def _left_out(marts: Marts) -> list[Line]:
    """The total, and then the reasons."""
    if not marts.has("input_summary"):
        return [Line("This build has no input_summary, which would tell.")]
    rows = marts.one("""
        select sum(rows_read)::bigint as read, sum(rows_read - rows_loaded)::bigint as left_out,
            sum(rows_rejected)::bigint as rejected
        from input_summary
    """)
    if not rows["left_out"]:
        return [Line(f"Nothing: all {rows['read']:,} rows were loaded.")]
    faulty = f"{rows['rejected']:,}" if rows["rejected"] else "none"
    total = f"{rows['left_out']:,} of {rows['read']:,} rows ({percent(rows['left_out'] / rows['read'])})"
    reasons = marts.rows("from left_out_rows order by is_rejected desc, row_count desc, input, reason")
    lines = [Line(f"{total}, {faulty} of them rejected as faulty.")]
    shown = len(reasons) if len(reasons) <= MOST_REASONS + 1 else MOST_REASONS
    for row in reasons[:shown]:
        count = f"{counted(row['row_count'], 'row')} of {row['input']}{' rejected' * row['is_rejected']}"
        lines.append(Line(f"{count}: {row['reason']}.", "left_out" * row["is_rejected"], row["is_rejected"]))
    if others := reasons[shown:]:
        count = counted(sum(row["row_count"] for row in others), "row")
        lines.append(Line(f"{count} for {len(others)} other reasons.", "left_out"))
    return lines


def _unused_values(marts: Marts) -> list[Line]:
    unreadable = marts.rows("""
        select input, sum(values_unreadable)::bigint as count, string_agg(distinct unreadable_columns, ', ') as columns
        from input_summary where values_unreadable > 0 group by input order by input
    """)
    texts = [
        f"{counted(row['count'], 'value')} in {row['input']} could not be read ({row['columns']})."
        for row in unreadable
    ]
    texts += [
        f"{counted(row['id_count'], words(row['column_name']))} in {row['input']} could not be found in "
        f"{row['other_input']}."
        for row in marts.rows("from unmatched_ids order by input, column_name")
    ]
    return [Line(text, is_warning=True) for text in texts]


def _unlisted(marts: Marts) -> list[Line]:
    loaded = marts.one("select sum(rows_loaded)::bigint as count from input_summary where input = 'listings'")["count"]
    if not loaded or (count := marts.count("listing_overview") - loaded) <= 0:
        return []
    subject = counted(count, "listing is", "listings are")
    return [Line(f"{subject} known only from purchases, ratings or events, without a title or a price.")]


def _missing_results(marts: Marts) -> list[Line]:
    """Fits that lack a result for the same reason share a line."""
    names: dict[str, list[str]] = {}
    for run in marts.rows("from model_runs where is_latest and model_run_id is null order by analysis, part"):
        names.setdefault(why_no_result(run), []).append(fit_name(run["analysis"], run["part"]).lower())
    return [Line(f"{capitalized(listed(fits))}: {reason}.") for reason, fits in names.items()]


def _input_changes(marts: Marts) -> list[Line]:
    if not marts.has("input_changes where earlier is not null"):
        if marts.has("model_runs where not is_latest"):
            return [Line("No earlier build recorded figures of the inputs to compare with.")]
        return [Line("This is the first build of this data, so there is nothing to compare it with.")]
    lines = []
    for row in marts.rows("""
        from input_changes where "check" = 'rows' and coalesce(earlier, 0) != now order by input
    """):
        added = row["now"] - (row["earlier"] or 0)
        text = f"{capitalized(row['input'])}: {counted(round(row['now']), 'row')}, {abs(added):,.0f} "
        text += "more." if added > 0 else "fewer."
        lines.append(Line(text + " A sharp change, which was accepted." * row["is_sharp"], is_warning=row["is_sharp"]))
    lines = lines or [Line("Every input has as many rows as before.")]
    for row in marts.rows("""from input_changes where "check" != 'rows' and earlier > 0 order by input, "check" """):
        change = row["now"] / row["earlier"] - 1
        is_price = (row["input"], row["check"]) == ("listings", "geometric mean of price")
        if is_price and abs(change) >= LEAST_PRICE_CHANGE:
            text = f"The typical price went from {marts.money(row['earlier'])} to {marts.money(row['now'])}."
            lines.append(Line(text, is_warning=row["is_sharp"]))
        elif row["is_sharp"]:
            written = percent if row["check"].startswith("share") else "{:,.2f}".format
            ends = f"from {written(row['earlier'])} to {written(row['now'])}"
            lines.append(Line(f"In {row['input']}, the {row['check']} went {ends}.", is_warning=True))
    return lines


def _model_changes(marts: Marts) -> list[Line]:
    runs = marts.rows("""
        select *, count(*) over (partition by analysis, part) > 1 as has_run_before from model_runs
        qualify is_latest and has_run_before order by analysis, part
    """)
    refitted, kept = (
        listed([fit_name(run["analysis"], run["part"]).lower() for run in runs if run["status"] == status])
        for status in ("fitted", "kept")
    )
    lines = []
    if refitted:
        lines.append(Line(f"Fitted anew: {refitted}.", "runs"))
    if kept:
        lines.append(Line(f"The earlier model was kept for {kept}, since a new one did worse.", "runs", True))
    if runs and not lines:
        lines.append(Line("No model was fitted anew.", "runs"))
    if drifted := marts.columns("select distinct column_name from drift where has_drifted order by 1")["column_name"]:
        names = [words(name) for name in drifted[:MOST_REASONS]]
        names += [f"{len(drifted) - MOST_REASONS} more"] * (len(drifted) > MOST_REASONS)
        lines.append(Line(f"Shifted since the models were fitted: {listed(names)}.", "drift", True))
    return lines
