from stallwise.report import blocks as b
from stallwise.report.marts import Marts

# Each is filled with what the user did and with which listing.
REASONS = {
    "popularity": "Best seller",
    "trending": "Trending",
    "newest": "New on sale",
    "buy_again": "Bought before",
    "viewed": "Viewed before",
    "similar_listing": "Like {listing}, which they {action}",
    "liked_next": "Often follows {listing}, which they {action}",
}
MODEL_REASON = "They {action} {listing}"


def content(marts: Marts) -> b.Content:
    lists = marts.one("""
        select count(*) filter (rank = 1) as users, count(because_listing_id) / count(*) as personal,
            count(distinct listing_id) as listings
        from recommendations
    """)
    finding = (
        f"{lists['users']:,} users have a list. {lists['personal']:.0%} of the places are picked from the user's own "
        f"history, and {lists['listings']:,} different listings appear."
    )
    blocks: list[b.Block] = []
    if marts.has("sample_histories"):
        had = marts.rows("from sample_histories order by user_id, first_at desc, listing_id")
        picks = marts.rows("from recommendations where user_id in (select user_id from sample_histories) order by rank")
        names = marts.titles(
            [key for row in had + picks for key in (row["listing_id"], row.get("because_listing_id")) if key]
        )
        options: list[tuple[str, list[b.Table | b.Passages]]] = []
        for user in dict.fromkeys(row["user_id"] for row in had):
            history = [
                [b.short(names[row["listing_id"]]), "" if row["is_liked"] else "Rated low"]
                for row in had
                if row["user_id"] == user
            ]
            offered = [
                [
                    b.short(names[row["listing_id"]]),
                    REASONS.get(row["source"], MODEL_REASON).format(
                        action=row["because_action"], listing=b.short(names.get(row["because_listing_id"]))
                    ),
                ]
                for row in picks
                if row["user_id"] == user
            ]
            options.append(
                (b.short(user), [b.Table("", ["Has lately", ""], history), b.Table("", ["Is offered", "Why"], offered)])
            )
        blocks.append(
            b.Picker(
                "A user's history beside their list", "User", options, b.sampled(len(options), lists["users"], "users")
            )
        )
    scores = marts.rows(
        "select method, map(list(metric), list(value)) as found from model_metrics where analysis = "
        "'recommendations' group by 1 order by 1"
    )
    forms = {"ndcg_10": ".3f", "recall_10": ".1%", "catalog_coverage": ".1%", "popularity_bias": ".1f"}
    rows = [
        [row["method"], *(format(dict(row["found"])[name], form) for name, form in forms.items())] for row in scores
    ]
    note = "On held-out likes. A bias of 2 means that the lists are twice as popular as what users went on to like."
    headers = ["Method", ">NDCG@10", ">Recall@10", ">Coverage", ">Bias"]
    return finding, blocks + [b.Table("Methods compared", headers, rows, note, is_wide=True)] * bool(rows)
