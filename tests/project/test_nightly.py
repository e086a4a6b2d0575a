"""Running again and again on one warehouse: reuse, scoring only, the gate, drift and publishing."""

import json

import numpy as np
import pandas as pd
import pytest
from support import FITS, MARTS, heavy_imports, holding

SCORES = {
    "price_suggestions": "suggested_price",
    "deal_probabilities": "deal_probability",
    "comment_toxicity": "probability",
}


@pytest.fixture
def again(small, tmp_path):
    return small.copy_to(tmp_path)


def statuses(project):
    return {name: status for name, (status, _) in project.runs().items()}


def test_an_unchanged_build_reuses_everything_and_publishes_past_a_reader(again):
    again.change("update intermediate.scored_deals set deal_probability = 0.5")
    with holding(again.published) as reader:
        output = again.dbt(
            "build", "--full-refresh", data_dir=again.data_dir, dataset="small", env={"PYTHONPROFILEIMPORTTIME": "1"}
        )
        reader.kill()
    assert statuses(again) == dict.fromkeys(FITS, "reused")
    assert heavy_imports(output) == set()
    # A rescoring would have undone the mark.
    assert again.rows("select distinct deal_probability from marts.deal_probabilities", published=True) == [(0.5,)]
    tables = again.rows("select schema_name, table_name from duckdb_tables() order by 2", published=True)
    assert tables == [("marts", name) for name in MARTS if name != "rejected_rows"]
    assert again.rows(
        "select storage_version from (select tags.storage_version from duckdb_databases() where not internal)",
        published=True,
    ) == [("v1.4.0+",)]


def test_scoring_only_keeps_old_scores_adds_new_ones_and_warns_of_drift(again, small):
    listings, comments = again.input("listings"), again.input("comments")
    new = listings.head(300).assign(listing_id=lambda rows: "new" + rows.listing_id, price=lambda rows: rows.price * 9)
    again.write(
        listings=pd.concat([listings, new]),
        comments=pd.concat([comments, comments.head(6).assign(comment_id=list("abcdef"))]),
    )
    output = again.build(dataset="small", refit="never", publish="parquet", accept_changes=True)
    assert statuses(again) == dict.fromkeys(FITS, "reused")
    for table, score in SCORES.items():
        before, after = small.mart(table), again.mart(table)
        assert len(after) == len(before) + (12 if table == "comment_toxicity" else 300)
        keys = [name for name in ("listing_id", "comment_id", "label") if name in before]
        assert before[keys].merge(after)[score].tolist() == before[score].tolist()
    assert "Warning in test nothing_has_drifted" in output
    drifted = {name for (name,) in again.rows("select column_name from marts.drift where has_drifted")}
    assert "price" in drifted
    assert "category" not in drifted
    assert len(pd.read_parquet(again.folder / "published_parquet/price_suggestions.parquet")) == 700


def test_a_quiet_night_keeps_every_model_and_passes_every_test_but_a_changed_setting_refits(again, small):
    """One shop goes with all its rows, and another comes with a new category and new buyers."""
    rows = {name: again.input(name) for name in ("listings", "purchases", "ratings", "shops", "descriptions")}
    gone = small.mart("shop_segments").set_index("shop_id").buyer_count.idxmin()
    its_listings = rows["listings"].listing_id[rows["listings"].shop_id == gone]
    new = {"shop_id": "new", "listing_id": "new"}
    added = {
        "listings": rows["listings"].head(1).assign(**new, category="Brand/New"),
        "purchases": rows["purchases"].head(8).assign(**new, user_id=list("abcdefgh")),
    }
    for name, table in rows.items():
        is_gone = table.filter(["shop_id", "listing_id"]).isin([gone, *its_listings]).any(axis=1)
        again.write(**{name: pd.concat([table[~is_gone], added.get(name)])[table.columns]})
    again.build(dataset="small")
    assert statuses(again) == dict.fromkeys(FITS, "reused")
    assert "new" in set(again.mart("price_suggestions").listing_id)
    assert gone in set(small.mart("shop_neighbors").neighbor_shop_id)
    assert gone not in {*again.mart("shop_neighbors").neighbor_shop_id, *again.mart("shop_links").shop_id}

    # The first is applied in SQL. The second is another analysis's, and the third changes no fit.
    again.build("deal_probabilities", dataset="small", exclude_attributes=["material"])
    assert statuses(again)["deals"] == "fitted"
    again.build("listing_ratings", dataset="small", shop_min_buyers=6, memory_gb=4)
    assert statuses(again)["ratings"] == "reused"


def test_drift_warns_of_a_shift_that_was_refitted_at_once(again):
    listings = again.input("listings")
    again.write(listings=listings.assign(price=listings.price * 1.8))
    others = {f"{name}_method": "none" for name in ("deals", "similar_listings", "toxicity", "recommendations")}
    output = again.build("drift", dataset="small", prices_method="pooled", **others)
    assert statuses(again)["prices"] == "fitted"
    assert "Warnings: " in output
    assert again.rows(
        "select column_name from marts.drift where has_drifted and analysis = 'prices' and part is null"
    ) == [("price",)]


def test_a_clearly_worse_refit_is_turned_down_unless_pinned_and_a_kill_publishes_nothing(again, small):
    listings = again.input("listings")
    new = listings.head(120).assign(
        listing_id=lambda rows: "new" + rows.listing_id, title=lambda rows: rows.title + " II"
    )
    scrambled = listings.assign(price=np.random.default_rng(0).permutation(listings.price))
    again.write(listings=pd.concat([scrambled, new]))
    before = again.published.read_bytes()

    with again.start("build", data_dir=again.data_dir, dataset="small") as build:
        next(line for line in build.stdout if "OK created sql kept_table model marts.listing_attributes" in line)
        build.kill()
    again.dbt("test", "--select", "listing_ratings", "price_regression_fits")
    assert again.published.read_bytes() == before

    assert "clearly worse on the" in again.build("price_suggestions", dataset="small")
    kept = small.mart("price_suggestions").merge(again.mart("price_suggestions"), on="listing_id")
    assert kept.suggested_price_x.tolist() == kept.suggested_price_y.tolist()
    [(run_id,)] = again.rows("select run_id from marts.model_runs where status = 'kept' and is_stored")
    again.build("price_suggestions", dataset="small", pinned_runs=[run_id])
    pinned = small.mart("price_suggestions").merge(again.mart("price_suggestions"), on="listing_id")
    assert pinned.suggested_price_x.corr(pinned.suggested_price_y) < 0.7


@pytest.mark.slow
def test_state_modified_sees_a_setting(demo, project):
    listed = project.dbt(
        "ls",
        "--select",
        "state:modified",
        "--state",
        demo.folder / "target",
        "--output",
        "json",
        env={},
        price_min=2,
    )
    assert "fit_deals" in [json.loads(line)["name"] for line in listed.splitlines() if line.startswith("{")]
