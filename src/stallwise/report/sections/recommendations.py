from stallwise.report.blocks import Block, Column, Content, Table, paged_list
from stallwise.report.marts import Marts
from stallwise.report.packing import source
from stallwise.report.wording import capitalized, counted, percent, words

METRICS = {
    "ndcg_10": (">NDCG@10", ".3f"),
    "recall_10": (">Recall@10", ".1%"),
    "catalog_coverage": (">Coverage", ".1%"),
    "popularity_bias": (">Bias", ".1f"),
}
_NAMED = (
    "left join (select listing_id, title, category, price, purchase_count from listing_overview) using (listing_id)"
)
_FIGURES = [Column("Price", "money", "price"), Column("Purchases ever", "count", "purchase_count")]


def content(marts: Marts) -> Content:
    lists = marts.one("""
        select count(*) filter (rank = 1) as users, count(because_listing_id) / count(*) as personal
        from recommendations
    """)
    findings, blocks = [], _trending(marts)
    if lists["users"]:
        query = f"""
            from (select listing_id, count(*) as user_count from recommendations group by listing_id) {_NAMED}
            order by user_count desc, listing_id
        """
        rows = source(marts, "recommended", query, weight=0.3)
        columns = [Column("Listing", "listing"), Column("Offered to users", "count", "user_count"), *_FIGURES]
        blocks.insert(0, paged_list(rows, columns, "listing", title="Most recommended"))
        findings = [
            f"{counted(lists['users'], 'user has', 'users have')} a list, and together the lists hold "
            f"{counted(rows.total, 'different listing')}.",
            f"{capitalized(percent(lists['personal']))} of the places follow from the user's own history.",
            "Search for a user's id to see their history and list."
            if marts.audience.sees_users
            else "Users' own lists are not in this file; a report written with --users has them.",
        ]
    return Content(findings, blocks, diagnostics=_methods(marts))


def _trending(marts: Marts) -> list[Block]:
    query = f"""
        select * exclude (rise)
        from (select listing_id, max(score) as rise from popular_by_category where kind = 'trending' group by all)
        {_NAMED} order by rise desc, listing_id
    """
    rows = source(marts, "trending", query, weight=0.3)
    note = "Their share of sales was clearly higher in the last four weeks than in the twelve before, clearest first."
    columns = [Column("Listing", "listing"), *_FIGURES]
    return [paged_list(rows, columns, "listing", title="Trending", note=note)] if rows.total else []


def _methods(marts: Marts) -> list[Block]:
    scores = marts.rows("""
        select method, map(list(metric), list(value)) as by_metric from model_metrics
        where analysis = 'recommendations' and value is not null group by method order by method
    """)
    rows = []
    for score in scores:
        found = dict(score["by_metric"])
        written = (format(found[name], form) if name in found else "" for name, (_, form) in METRICS.items())
        rows.append([capitalized(words(score["method"])), *written])
    note = "On held-out likes. A bias of 2 means that the lists are twice as popular as what users went on to like."
    headers = ["Method", *(header for header, _ in METRICS.values())]
    return [Table(title="Recommendation methods", headers=headers, rows=rows, note=note)] if rows else []
