from stallwise.report import charts
from stallwise.report.blocks import Action, Block, Column, Content, Widget, paged_list
from stallwise.report.marts import Marts
from stallwise.report.packing import source
from stallwise.report.records import shops
from stallwise.report.wording import counted, day, noun

MOST_DOTS, TYPICAL_SHOPS = 3000, 5


def content(marts: Marts) -> Content:
    actions = [_declining(marts)] if marts.has("shop_trends where probability_worse is not null") else []
    if marts.audience.shop_id is not None:
        actions = [action for action in actions if action.count]
    blocks: list[Block] = [action.work_list for action in actions]
    if marts.audience.shop_id is None:
        blocks += _all_shops(marts)
    if marts.has("shop_segments"):
        blocks += [_map(marts), *_segments(marts)]
    return Content(_findings(marts), blocks, actions, _segment_curve(marts))


def _findings(marts: Marts) -> list[str]:
    if marts.audience.shop_id is not None or not (total := marts.count("shop_scorecards")):
        return []
    found = marts.one("""
        select count(*) as placed, count(segment_id) as grouped, count(distinct segment_id) as segments
        from shop_segments
    """)
    findings = [f"There {noun(total, 'is', 'are')} {counted(total, 'shop')}."]
    if found["grouped"]:
        segments = counted(found["segments"], "segment")
        findings.append(f"By the buyers that they share, {found['grouped']:,} of them fall into {segments}.")
    if outliers := found["placed"] - found["grouped"]:
        findings.append(f"Another {counted(outliers, 'fits', 'fit')} no segment.")
    if found["placed"] and (small := total - found["placed"]):
        findings.append(f"Another {counted(small, 'has', 'have')} too few buyers to be placed.")
    return findings


def _declining(marts: Marts) -> Action:
    query = """
        select shop_id, shop_name, trends.* exclude (shop_id), revenue
        from (
            select shop_id, recent_count, round(columns('_rat|probability'), 4) from shop_trends where is_declining
        ) as trends
        left join (select shop_id, shop_name, revenue from shop_scorecards) using (shop_id)
        order by earlier_rating - recent_rating desc, shop_id
    """
    rows = source(marts, "declining", query)
    columns = [
        Column("Shop", "shop"),
        Column("Rating before", "decimal", "earlier_rating"),
        Column("Rating lately", "decimal", "recent_rating"),
        Column("Votes lately", "count", "recent_count"),
        Column("Chance of a real fall", "chance", "probability_worse"),
        Column("Refunded", "share_trend", "recent_refund_rate earlier_refund_rate"),
        Column("Cancelled", "share_trend", "recent_cancellation_rate earlier_cancellation_rate"),
        Column("Revenue", "money", "revenue"),
    ]
    period = marts.one("select min(recent_from) as first, max(recent_to) as last from shop_trends")
    note = (
        f"Ratings from {day(period['first'])} to {day(period['last'])} that are clearly below the shop's earlier "
        "ones, the largest fall first. Refunds and cancellations are shares of order lines, before and lately."
    )
    work_list = paged_list(rows, columns, "shop", title="Declining shops", note=note)
    return Action(rows.total, f"{noun(rows.total, 'shop has', 'shops have')} falling ratings", work_list)


def _all_shops(marts: Marts) -> list[Block]:
    rows = shops.figures(marts)
    columns = [
        Column("Shop", "shop"),
        Column("Segment", "text", "segment_label"),
        Column("Listings", "count", "listing_count"),
        Column("Buyers", "count", "buyer_count"),
        Column("Revenue", "money", "revenue"),
        Column("Adjusted rating", "decimal", "adjusted_rating"),
        Column("Share overpriced", "share", "overpriced_share"),
    ]
    sort = "-revenue" if marts.has("shop_scorecards where revenue != 0") else "-buyer_count"
    return [paged_list(rows, columns, "shop", sort, id="all_shops", title="All shops")] if rows.total else []


def _map(marts: Marts) -> Block:
    """The dots' order follows from their places alone, so it does not give away which shop an unnamed one is."""
    query = f"""
        select shop_id, segment_id, round(map_x, 3) as map_x, round(map_y, 3) as map_y
        from (from shop_places order by hash(map_x, map_y), shop_id limit {MOST_DOTS})
        order by hash(map_x, map_y), shop_id
    """
    options = {
        "segments": marts.rows("from segments order by shop_count desc, segment_id"),
        "outlierCount": marts.count("shop_places where segment_id is null"),
        "shopCount": marts.count("shop_places"),
    }
    note = "Shops that lie close together share buyers. The axes have no unit."
    rows = source(marts, "places", query, weight=2)
    return Widget(
        script="map", options=options, source=rows, id="map", title="The map of shops", note=note, is_wide=True
    )


def _segments(marts: Marts) -> list[Block]:
    query = f"""
        select label, shop_count, top_categories, typical_shop_ids from shop_segment_profiles
        left join (
            select segment_id, list(shop_id order by typicality desc, shop_id)[:{TYPICAL_SHOPS}] as typical_shop_ids
            from shop_segments group by segment_id
        ) using (segment_id)
        order by shop_count desc, segment_id
    """
    columns = [
        Column("Segment", "text", "label"),
        Column("Shops", "count", "shop_count"),
        Column("Distinctive categories", "text", "top_categories"),
        Column("Typical shops", "shops", "typical_shop_ids"),
    ]
    rows = source(marts, "segments", query)
    return [paged_list(rows, columns, "segment", title="Segments")] if rows.total else []


def _segment_curve(marts: Marts) -> list[Block]:
    curve = marts.columns("from shop_segment_curve order by segment_count")
    counts = curve["segment_count"]
    if not counts:
        return []
    marker = {"size": [14 if is_chosen else 5 for is_chosen in curve["is_chosen"]]}
    traces = [
        charts.line("Silhouette (left)", counts, curve["silhouette"], charts.TEAL, mode="lines+markers", marker=marker),
        charts.line(
            "Calinski-Harabasz (right)", counts, curve["calinski_harabasz"], charts.GREY, dash="dot", yaxis="y2"
        ),
    ]
    note, kept = "", marts.count("shop_segment_profiles")
    for chosen in marts.columns("from shop_segment_curve where is_chosen")["segment_count"]:
        note = f"The large dot is the chosen number, {chosen}."
        if kept < chosen:
            note += (
                f" The shops of a cluster that is too small count as outliers, which leaves {counted(kept, 'segment')}."
            )
    layout = {"yaxis2": {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}}
    return [charts.chart(traces, "Clusters", layout=layout, title="How many clusters of shops?", note=note)]
