from stallwise.report import blocks as b
from stallwise.report.marts import Marts

MAX_POINTS, MAX_PICKED, MAX_SEGMENTS = 3000, 40, 12


def content(marts: Marts) -> b.Content:
    total = marts.one(
        "select count(*) as n, count(distinct segment_id) as segments, count(*) - count(segment_id) as "
        "outliers from shop_segments"
    )
    finding = (
        f"{total['n']:,} shops fall into {total['segments']} segments by the buyers that they share, with "
        f"{total['outliers'] or 'no'} outliers."
    )
    profiles = (
        marts.rows("from shop_segment_profiles order by shop_count desc, segment_id")
        if marts.has("shop_segment_profiles")
        else []
    )
    labels = {row["segment_id"]: row["label"] for row in profiles}
    groups = marts.rows(f"""
        select segment_id, list(coalesce(shop_name, shop_id)) as names, list(round(map_x, 3)) as x, list(round(map_y,
            3)) as y
        from (from shop_segments order by hash(shop_id) limit {MAX_POINTS}) group by 1 order by count(*) desc, 1
    """)
    traces = []
    for at, group in enumerate(groups):
        label = (
            "Outliers"
            if group["segment_id"] is None
            else labels.get(group["segment_id"], f"Segment {group['segment_id']}")
        )
        symbol = ("circle", "diamond", "square", "triangle-up")[at // len(b.PALETTE) % 4]
        marker = {"color": b.GREY if group["segment_id"] is None else b.PALETTE[at % len(b.PALETTE)], "symbol": symbol}
        hover = [f"{name}<br>{b.plain([label])[0]}" for name in b.plain(group["names"])]
        traces.append(
            b.line(
                label,
                group["x"],
                group["y"],
                mode="markers",
                marker=marker | {"size": 8, "opacity": 0.75},
                hovertext=hover,
                hoverinfo="text",
                showlegend=at < MAX_SEGMENTS,
            )
        )
    bare = {axis: {"showticklabels": False, "showgrid": False, "zeroline": False} for axis in ("xaxis", "yaxis")}
    note = (
        "Point at a dot for its shop. The axes have no unit. "
        f"{b.sampled(min(total['n'], MAX_POINTS), total['n'], 'shops')}"
    )
    blocks: list[b.Block] = [b.Chart("The map of shops", traces, note=note, layout=bare, height=560, is_wide=True)]
    if marts.has("shop_segment_curve"):
        curve = marts.columns("from shop_segment_curve order by segment_count")
        counts = curve["segment_count"]
        traces = [
            b.line(
                "Silhouette",
                counts,
                curve["silhouette"],
                b.TEAL,
                mode="lines+markers",
                marker={"size": [14 if is_chosen else 5 for is_chosen in curve["is_chosen"]]},
            ),
            b.line("Calinski-Harabasz", counts, curve["calinski_harabasz"], b.GREY, dash="dot", yaxis="y2"),
        ]
        second = {
            "yaxis2": {"overlaying": "y", "side": "right", "showgrid": False, "automargin": True, "tickmode": "auto"}
        }
        blocks.append(
            b.Chart(
                "How many segments?",
                traces,
                "Segments",
                "Silhouette",
                "The large dot is the chosen number.",
                second,
                400,
            )
        )
    if marts.has("shop_neighbors"):
        pairs = marts.rows(f"""
            select own.shop_id, coalesce(own.shop_name, own.shop_id) as name, coalesce(other.shop_name, other.shop_id)
                as neighbor, similarity
            from (from shop_segments order by buyer_count desc, shop_id limit {MAX_PICKED}) as own
            inner join shop_neighbors using (shop_id) inner join shop_segments as other on neighbor_shop_id =
                other.shop_id
            order by own.buyer_count desc, own.shop_id, rank
        """)
        options: list[tuple[str, list[b.Table | b.Passages]]] = [
            (
                b.short(name),
                [
                    b.Table(
                        "",
                        ["Neighbor", ">Similarity"],
                        [
                            [b.short(row["neighbor"]), f"{row['similarity']:.2f}"]
                            for row in pairs
                            if row["shop_id"] == key
                        ],
                    )
                ],
            )
            for key, name in dict.fromkeys((row["shop_id"], row["name"]) for row in pairs)
        ]
        note = f"The {len(options)} largest of {total['n']:,} shops." * (len(options) < total["n"])
        blocks.append(b.Picker("A shop's neighbors", "Shop", options, note, is_wide=False))
    return finding, blocks
