from stallwise.report import charts
from stallwise.report.blocks import Action, Block, Column, Content, Table, paged_list
from stallwise.report.marts import Marts
from stallwise.report.packing import source
from stallwise.report.wording import capitalized, counted, noun, percent, words


def content(marts: Marts) -> Content:
    action = _queue(marts)
    return Content(_findings(marts, action.count), [action.work_list], [action], _diagnostics(marts))


def _findings(marts: Marts, flagged: int) -> list[str]:
    if marts.audience.shop_id is not None:
        return [f"{counted(flagged, 'comment')} on this shop's listings {noun(flagged, 'is', 'are')} flagged."]
    counts = marts.one("""
        select count(*) as total, count(*) filter (probability is null) as unread
        from comment_toxicity where label = (select min(label) from comment_toxicity)
    """)
    findings = []
    if total := counts["total"]:
        share = percent(flagged / total)
        findings.append(f"{flagged:,} of {counted(total, 'comment')} ({share}) {noun(flagged, 'is', 'are')} flagged.")
    if labelled := marts.count("moderation_queue where is_labelled"):
        findings.append(
            "All of them came with labels already."
            if labelled == flagged
            else f"Nobody has labelled {flagged - labelled:,} of them yet, and those come first."
        )
    if counts["unread"]:
        findings.append(f"The model could not read {counted(counts['unread'], 'comment')}.")
    return findings


def _queue(marts: Marts) -> Action:
    sees_users = marts.audience.sees_users
    query = f"""
        select comment_id, text, replace(flagged_labels, '_', ' ') as flagged_labels,
            round(probability, 4) as probability, is_labelled, posted_at::date as posted_on,
            listing_id, title, shop_id {", user_id" * sees_users}
        from moderation_queue left join (select listing_id, title, shop_id from listing_overview) using (listing_id)
        order by rank
    """
    rows = source(marts, "queue", query, weight=3, chunk_rows=100)
    columns = [
        Column("Comment", "concealed", "comment_id text"),
        Column("Flagged as", "text", "flagged_labels"),
        Column("Probability", "chance", "probability"),
        Column("Labelled", "yes_no", "is_labelled"),
        Column("Posted (UTC)", "day", "posted_on"),
        Column("Listing", "listing"),
        *[Column("Author", "user")] * sees_users,
    ]
    note = "A flag is a model's guess, for a person to check. The text may be offensive, so it is hidden until opened."
    work_list = paged_list(rows, columns, "comment", title="Moderation queue", note=note)
    return Action(rows.total, f"{noun(rows.total, 'comment is', 'comments are')} flagged for moderation", work_list)


def _diagnostics(marts: Marts) -> list[Block]:
    blocks: list[Block] = []
    curves = marts.rows("""
        select label, list(recall order by threshold) as x, list(precision order by threshold) as y
        from toxicity_curves group by label order by label
    """)
    if curves:
        traces = [
            charts.line(words(curve["label"]), curve["x"], curve["y"], mode="lines+markers", marker={"size": 4})
            for curve in curves
        ]
        layout = dict.fromkeys(("xaxis", "yaxis"), charts.SHARES | {"range": [0, 1.03]})
        names, note = ("Toxic comments caught", "Flags that are right"), "On test comments, at each threshold."
        blocks.append(charts.chart(traces, *names, layout, title="Precision against recall of flags", note=note))
    if labels := marts.rows("from toxicity_labels where auc is not null order by label"):
        rows = [
            [
                capitalized(words(row["label"])),
                f"{row['toxic_count']:,}",
                f"{row['auc']:.1%}",
                percent(row["threshold"]),
            ]
            for row in labels
        ]
        note = "AUC is how often a comment with the label ranks above one without."
        blocks.append(
            Table(title="Labels", headers=["Label", ">Examples", ">AUC", ">Flagged from"], rows=rows, note=note)
        )
    if marts.has("toxicity_losses"):
        losses = marts.columns("from toxicity_losses order by epoch")
        traces = [
            charts.line(name, losses["epoch"], losses[f"{name.lower()}_loss"], color, mode="lines+markers")
            for name, color in (("Training", charts.GREY), ("Validation", charts.TEAL))
        ]
        blocks.append(charts.chart(traces, "Epoch", "Log loss", {"xaxis": {"dtick": 1}}, title="The LSTM's loss"))
    return blocks
