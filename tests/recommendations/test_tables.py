"""The tables that are counted rather than learned, against pandas."""

import numpy as np
import pandas as pd
import pytest

TABLES = "recommendations", "related_listings", "bought_together", "popular_by_category", "popular_listings"


def test_postage_is_never_offered_and_lists_have_the_length_asked_for(project):
    random = np.random.default_rng(0)
    ids = [f"L{number}" for number in range(40)]
    listings = pd.DataFrame({"listing_id": [*ids, "POST"], "title": [*ids, "POSTAGE"], "category": "Home/Lamps"})
    lines = []
    for order in range(900):
        day = pd.Timestamp("2026-06-30") - pd.Timedelta(days=order // 9)
        basket = [*random.choice(ids[3:-1], 2, replace=False), "POST"]
        basket += ["L0", "L1"] * (order % 5 == 0) + ["L2"] * (order < 60)
        lines += [(f"U{order % 300}", f"O{order}", listing, day) for listing in basket]
    # A mistyped year does not become today.
    lines.append(("U1", "X", "L5", pd.Timestamp("2062-06-30")))
    purchases = pd.DataFrame(lines, columns=["user_id", "order_id", "listing_id", "purchased_at"])
    (project.folder / "mine.csv").write_text("listing_id,title\nL7,\n,Postage\n")
    own_seed = {"never_recommend": project.folder / "mine.csv"}
    project.write(listings=listings, purchases=purchases).build(*TABLES, list_length=15, seed_paths=own_seed)

    for table in TABLES:
        rows = project.mart(table)
        assert rows["rank"].max() == 15
        assert not {"POST", "L7"} & set(rows.get("related_listing_id", rows.listing_id))

    orders = purchases.groupby("listing_id").order_id.agg(set)
    together = project.mart("bought_together")
    assert together.query("listing_id == 'L0' and rank == 1").related_listing_id.item() == "L1"
    for row in together.itertuples():
        first, second = orders[row.listing_id], orders[row.related_listing_id]
        assert row.order_count == len(first & second) >= max(2, len(first) * len(second) / 901)
        assert row.score == pytest.approx(row.order_count / np.sqrt(len(first) * len(second)))

    popular = project.mart("popular_by_category").query("category == 'Home'")
    best = popular.query("kind == 'best_selling'")
    assert best.score.tolist() == orders.drop(["POST", "L7"]).map(len).nlargest(15).tolist()
    assert popular.query("kind == 'trending'").listing_id.iloc[0] == "L2"


def test_each_type_of_event_weighs_as_much_as_it_leads_to(demo):
    weights = demo.mart("event_weights").set_index("event_type")
    assert weights.weight["cart"] > weights.weight["favourite"] > weights.weight["view"]
    carts = demo.input("events").query("event_type == 'cart'").drop_duplicates(["user_id", "listing_id"])
    bought = demo.input("purchases")[["user_id", "listing_id"]].drop_duplicates()
    assert weights.event_count["cart"] == len(carts)
    # Returns and low ratings are no conversions.
    assert 0.8 < weights.conversion_rate["cart"] / (len(carts.merge(bought)) / len(carts)) < 1


def test_events_alone_give_lists_and_anonymous_ones_are_left_out(project):
    random = np.random.default_rng(0)
    user = np.repeat(np.arange(200), 6)
    events = pd.DataFrame({"User ID": user, "Listing ID": random.integers(30, size=1200) * 2 + user % 2})
    events = pd.concat([events.astype(str), pd.DataFrame({"Listing ID": ["1"] * 300})])
    project.write(events=events.assign(**{"Event Type": "View"})).build("recommendations", "input_summary")
    lists = project.mart("recommendations")
    assert np.mean(lists.user_id.astype(int) % 2 == lists.listing_id.astype(int) % 2) > 0.95
    assert set(lists.because_action.dropna()) == {"viewed"}
    assert project.rows("select rows_loaded, rows_rejected, rows_left_out from marts.input_summary") == [(1200, 0, 300)]
