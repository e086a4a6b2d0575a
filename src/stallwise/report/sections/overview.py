from stallwise.report.blocks import Block, Content, Table, bars
from stallwise.report.marts import Marts


def content(marts: Marts) -> Content:
    runs = marts.rows("from model_runs where is_latest order by analysis, part nulls first")
    working = {run["analysis"] for run in runs if run["model_run_id"]}
    finding = f"{len(working)} of {len({run['analysis'] for run in runs})} analyses have results."
    blocks: list[Block] = []
    if marts.has("input_summary"):
        files = marts.rows("""
            select
                input, sum(rows_loaded)::bigint as loaded, sum(rows_rejected)::bigint as rejected,
                sum(rows_superseded)::bigint as superseded
            from input_summary group by input order by input
        """)
        loaded, rejected = (sum(file[name] for file in files) for name in ("loaded", "rejected"))
        finding = f"{loaded:,} rows were loaded and {rejected or 'none'} rejected. {finding}"
        rows = [[file["input"], *(f"{count:,}" for count in list(file.values())[1:])] for file in files]
        note = "Superseded rows are duplicates, cancelled purchases, and rows of no use to an input."
        blocks.append(Table("What was loaded", ["Input", ">Loaded", ">Rejected", ">Superseded"], rows, note))
    if marts.has("missing_values"):
        gaps = marts.columns("from missing_values where missing_count > 0 order by missing_count desc, 1 limit 10")
        if gaps["column_name"]:
            blocks.append(
                bars(
                    "Missing values in listings", gaps["column_name"], gaps["missing_share"], "Share of listings", ".0%"
                )
            )
    described = [
        [
            " ".join(filter(None, [run["analysis"], run["part"]])).replace("_", " "),
            "; ".join(filter(None, [": ".join(filter(None, [run["status"], run["method"]])), run["reason"]])),
        ]
        for run in runs
    ]
    blocks.append(Table("What ran", ["Analysis", "Outcome"], described, is_wide=True))
    if marts.has("drift"):
        moved = marts.rows("""
            select column_name, max(stability_index) as stability_index, bool_or(has_drifted) as has_drifted
            from drift where stability_index > 0.001 group by 1 order by 2 desc, 1
        """)
        drifted = sum(row["has_drifted"] for row in moved)
        finding += (
            f" {drifted or 'No'} column{' has' if drifted < 2 else 's have'} drifted since the models were fitted."
        )
        if moved:
            names, indexes = ([row[name] for row in moved[:10]] for name in ("column_name", "stability_index"))
            blocks.append(
                bars(
                    "Drift since the fit",
                    names,
                    indexes,
                    "Population stability index",
                    note="Above 0.2 is a large change.",
                )
            )
    return finding, blocks
