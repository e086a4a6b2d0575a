from stallwise.report import blocks as b
from stallwise.report.marts import Marts

MAX_QUEUE = 12


def content(marts: Marts) -> b.Content:
    counts = marts.one("""
        select count(*) as n, count(*) filter (is_flagged) as flagged
        from (select bool_or(is_flagged) as is_flagged from comment_toxicity group by comment_id)
    """)
    finding = f"{counts['flagged']:,} of {counts['n']:,} comments ({counts['flagged'] / counts['n']:.1%}) are flagged."
    blocks: list[b.Block] = []
    if marts.has("toxicity_curves"):
        curves = marts.rows(
            "select label, list(recall order by threshold) as x, list(precision order by threshold) as y from "
            "toxicity_curves group by 1 order by 1"
        )
        traces = [
            b.line(curve["label"], curve["x"], curve["y"], mode="lines+markers", marker={"size": 5}) for curve in curves
        ]
        shares = {axis: {"tickformat": ".0%", "range": [0, 1.03]} for axis in ("xaxis", "yaxis")}
        blocks.append(
            b.Chart(
                "Precision against recall",
                traces,
                "Toxic comments caught",
                "Flags that are right",
                "On test comments, at each threshold.",
                shares,
            )
        )
    if marts.has("toxicity_losses"):
        losses = marts.columns("from toxicity_losses order by epoch")
        kinds = ("Training", b.GREY), ("Validation", b.TEAL)
        traces = [
            b.line(name, losses["epoch"], losses[f"{name.lower()}_loss"], color, mode="lines+markers")
            for name, color in kinds
        ]
        blocks.append(b.Chart("The LSTM's loss", traces, "Epoch", "Log loss", layout={"xaxis": {"dtick": 1}}))
    elif marts.has("toxicity_curves"):
        labels = (
            marts.rows("from toxicity_labels where auc is not null order by label")
            if marts.has("toxicity_labels")
            else []
        )
        rows = [
            [row["label"], f"{row['toxic_count']:,}", f"{row['auc']:.3f}", f"{row['threshold']:.2f}"] for row in labels
        ]
        blocks.append(
            b.Table(
                "Labels",
                ["Label", ">Examples", ">AUC", ">Threshold"],
                rows,
                "No LSTM was trained, so there are no loss curves.",
            )
        )
    if marts.has("moderation_queue"):
        queue = marts.rows(f"from moderation_queue order by rank limit {MAX_QUEUE}")
        rows = [[row["flagged_labels"], f"{row['probability']:.0%}", b.short(row["text"], b.MAX_TEXT)] for row in queue]
        note = f"The first {len(rows)} of {counts['flagged']:,}. The text may be offensive."
        blocks.append(b.Table("Moderation queue", ["Labels", ">Probability", "?Comment"], rows, note, is_wide=True))
    return finding, blocks
