"""The last section, for the data team: accuracy, what was loaded and fitted, and each analysis's diagnostics."""

from stallwise.report.blocks import Bars, Block, Content, Table
from stallwise.report.marts import Marts
from stallwise.report.sections.accuracy import accuracy
from stallwise.report.wording import capitalized, fit_name, percent, words

MOST_BARS = 12
STATUSES = {"kept": "Earlier model kept"}


def content(marts: Marts, diagnostics: list[Block]) -> Content:
    if marts.audience.shop_id is not None:
        return Content(["These scores are measured on the whole marketplace."], accuracy(marts))
    blocks = [*accuracy(marts), *_runs(marts), *_inputs(marts), *_missing_values(marts), *_drift(marts), *diagnostics]
    return Content(["For the data team: how good each model is, and what it was built from."], blocks)


def _runs(marts: Marts) -> list[Block]:
    rows = [
        [
            fit_name(run["analysis"], run["part"]),
            STATUSES.get(run["status"], capitalized(run["status"])),
            words(marts.chosen(run["analysis"], run["part"]) or "") if run["model_run_id"] else "",
            capitalized(run["reason"] or ""),
        ]
        for run in marts.rows("from model_runs where is_latest order by analysis, part nulls first")
    ]
    headers = ["Result", "Status", "Method", "Notes"]
    return [Table(id="runs", title="What ran", headers=headers, rows=rows, is_wide=True)] if rows else []


def _inputs(marts: Marts) -> list[Block]:
    inputs = marts.rows("""
        select input, sum(rows_read)::bigint as read, sum(rows_loaded)::bigint as loaded,
            sum(rows_superseded)::bigint as left_out, sum(rows_rejected)::bigint as rejected
        from input_summary group by input order by input
    """)
    rows = [[capitalized(row.pop("input")), *(f"{count:,}" for count in row.values())] for row in inputs]
    headers = ["Input", ">Rows read", ">Loaded", ">Set aside", ">Rejected"]
    blocks: list[Block] = [Table(title="What was loaded", headers=headers, rows=rows)] if rows else []
    reasons = [
        [
            capitalized(row["input"]),
            capitalized("rejected: " * row["is_rejected"] + row["reason"]),
            f"{row['row_count']:,}",
        ]
        for row in marts.rows("from left_out_rows order by is_rejected desc, row_count desc, input, reason")
    ]
    if reasons:
        note = "The warehouse's table rejected_rows has the file and line of each rejected row."
        note *= marts.has("left_out_rows where is_rejected")
        headers = ["Input", "Reason", ">Rows"]
        blocks.append(Table(id="left_out", title="Why rows were left out", headers=headers, rows=reasons, note=note))
    return blocks


def _largest(count: int) -> str:
    return f"The {MOST_BARS} largest of {count:,}." * (count > MOST_BARS)


def _missing_values(marts: Marts) -> list[Block]:
    rows = [
        (capitalized(words(row["column_name"])), row["missing_share"], percent(row["missing_share"]))
        for row in marts.rows("from missing_values where missing_count > 0 order by missing_count desc, column_name")
    ]
    return (
        [Bars(title="Listings that lack a value", rows=rows[:MOST_BARS], reach=0.25, note=_largest(len(rows)))]
        if rows
        else []
    )


def _drift(marts: Marts) -> list[Block]:
    moved = marts.rows("""
        select column_name, coalesce(max(stability_index), 0) as index, bool_or(has_drifted) as has_drifted
        from drift where stability_index >= 0.005 or has_drifted group by 1 order by 3 desc, 2 desc, 1
    """)
    rows = [
        (
            capitalized(words(row["column_name"])) + " (drifted)" * row["has_drifted"],
            row["index"],
            f"{row['index']:.2f}",
        )
        for row in moved
    ]
    note = f"The population stability index, by which 0.2 or more is a large change. {_largest(len(rows))}"
    return [Bars(id="drift", title="Drift since the fit", rows=rows[:MOST_BARS], reach=0.2, note=note)] if rows else []
