"""Running again and again on one warehouse: reuse, scoring only, the gate, drift and publishing."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import FITS, MARTS, heavy_imports

SCORES = {
    "price_suggestions": "suggested_price",
    "deal_probabilities": "deal_probability",
    "comment_toxicity": "probability",
}
HOLD_OPEN = "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"


@pytest.fixture
def again(small, tmp_path):
    return small.copy_to(tmp_path)


def statuses(project):
    return {name: status for name, (status, _) in project.runs().items()}


def holding(path):
    reader = subprocess.Popen([sys.executable, "-c", HOLD_OPEN, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    reader.stdout.readline()
    return reader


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

    with holding(again.warehouse) as reader:
        assert "Point BI tools and notebooks at published.duckdb" in again.build("listing_ratings", fails=True)
        reader.kill()


def test_scoring_only_keeps_old_scores_adds_new_ones_and_warns_of_drift(again, small):
    listings, comments = again.input("listings"), again.input("comments")
    new = listings.head(300).assign(listing_id=lambda rows: "new" + rows.listing_id, price=lambda rows: rows.price * 9)
    again.write(
        listings=pd.concat([listings, new]),
        comments=pd.concat([comments, comments.head(6).assign(comment_id=list("abcdef"))]),
    )
    output = again.build(dataset="small", refit="never", publish="parquet")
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


def test_a_clearly_worse_refit_is_turned_down_unless_pinned_and_a_kill_publishes_nothing(again, small):
    listings = again.input("listings")
    new = listings.head(120).assign(
        listing_id=lambda rows: "new" + rows.listing_id, title=lambda rows: rows.title + " II"
    )
    scrambled = listings.assign(price=np.random.default_rng(0).permutation(listings.price))
    again.write(listings=pd.concat([scrambled, new]))
    before = again.published.read_bytes()

    with again.start("build", data_dir=again.data_dir, dataset="small") as build:
        next(line for line in build.stdout if "OK created sql table model marts.listing_attributes" in line)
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
