import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import duckdb
import marketplace
import pandas as pd
import pytest
from support import Project

import stallwise
from stallwise.market import build

LAMP = {"title": "antique lamp", "category": "Home/Lamps"}


def published_copy(source, folder):
    shutil.copytree(
        source,
        folder,
        ignore=lambda place, names: [name for name in names if "published" not in f"{Path(place).name}{name}"],
    )
    return folder


def new_listings():
    """As a seller's form might send them. The last is a known listing, edited."""
    rows = marketplace.listings(12, seed=2).drop(columns="deal_outcome").astype(object)
    rows.loc[0, ["Name", "description"]] = "Antique ZEPPELIN lamp", "<ul><li>Oak &amp; steel</li><li>N/A</li></ul>"
    rows.loc[1, ["category", "brand", "shop_id"]] = "home > chairs", "nike", "a new shop"
    rows.loc[2, ["price", "weight_g", "seller_pays_shipping"]] = "$1,200.50", "1,500", "Yes"
    rows.loc[3, ["price", "listed_at", "weight_g", "description"]] = None
    rows.loc[4, ["category", "brand", "shop_id", "listed_at"]] = None
    rows.loc[5, "listed_at"] = "2026-07-02T23:30:00+02:00"
    rows.loc[11, "listing_id"] = "L0-7"
    return rows


@pytest.fixture(scope="module")
def next_night(planted, tmp_path_factory):
    """A build with `refit: never` on the drafts as listings, a market opened before it, and a copy at each rename."""
    project, kills = planted.copy_to(tmp_path_factory.mktemp("next_night")), tmp_path_factory.mktemp("kills")
    market, replace = stallwise.open(project.folder), Path.replace

    def copy_and_replace(file, target):
        if ".published_draft" in file.parts:
            published_copy(project.folder, kills / str(len(list(kills.iterdir()))))
        return replace(file, target)

    project.write(listings=pd.concat([marketplace.listings().query("listing_id != 'L0-7'"), new_listings()]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", copy_and_replace)
        project.build(*marketplace.TABLES, refit="never", **marketplace.SETTINGS)
    return SimpleNamespace(project=project, market=market, kills=sorted(kills.iterdir()))


def knows_the_zeppelin(market):
    return "L2-0" in market.comparables({"title": "zeppelin"}).listing_id.tolist()


def test_a_quote_equals_what_a_build_that_never_refits_gives_the_same_draft(market, next_night):
    drafts, project = new_listings().set_index("listing_id", drop=False), next_night.project
    built = project.mart("price_suggestions").merge(project.mart("deal_probabilities")).set_index("listing_id")
    quotes = market.quote(drafts).select_dtypes(float)
    assert quotes.notna().all(axis=None)
    pd.testing.assert_frame_equal(quotes, built.loc[drafts.index, quotes.columns], rtol=1e-9, check_index_type=False)
    drivers = project.mart("price_drivers").groupby("listing_id").explanation.agg(list)
    for listing_id, draft in drafts.iterrows():
        assert market.explain(draft).explanation[1:-1].tolist() == drivers[listing_id]


def test_an_open_market_outlives_its_files_until_it_is_refreshed(planted, next_night):
    before, after = (
        {file.name: file.stat().st_mtime_ns for file in (project.folder / "published_models").iterdir()}
        for project in (planted, next_night.project)
    )
    assert len(after) == len(before)
    assert [name.partition("-")[0] for name, _ in after.items() - before.items()] == ["int_comparables"]
    assert not knows_the_zeppelin(next_night.market)
    assert next_night.market.refresh()
    assert knows_the_zeppelin(next_night.market)
    assert not next_night.market.refresh()


def test_a_kill_at_any_point_leaves_the_models_and_the_marts_of_one_build(next_night):
    states = []
    for folder in next_night.kills:
        in_marts = Project(folder).rows("from marts.price_suggestions where listing_id = 'L2-0'", published=True)
        states.append((bool(in_marts), knows_the_zeppelin(stallwise.open(folder))))
    assert states == [(False, False), (False, False), (True, True)]


def test_a_build_that_lands_while_a_market_opens_is_picked_up(planted, next_night, monkeypatch):
    manifests = [build.read_manifest(project.folder) for project in (next_night.project, planted)]
    monkeypatch.setattr(build, "read_manifest", lambda _: manifests.pop())
    assert knows_the_zeppelin(stallwise.open(next_night.project.folder))


def test_it_needs_neither_dbt_nor_the_warehouse_nor_a_free_published_file(planted, market, tmp_path):
    folder = published_copy(planted.folder, tmp_path / "it's [served]")
    script = f"import stallwise, sys; print(stallwise.open(sys.argv[1]).quote({LAMP}).best_price[0], *sys.modules)"
    with duckdb.connect(folder / "published.duckdb") as writer:
        assert writer.sql("select distinct schema_name from duckdb_tables()").fetchall() == [("marts",)]
        price, *modules = subprocess.check_output([sys.executable, "-c", script, folder], text=True).split()
    assert float(price) == market.quote(LAMP).best_price[0]
    assert not {"dbt", "stallwise.warehouse", "sklearn", "tensorflow"} & set(modules)
    parts = [name for file in folder.glob("*/*.zip") for name in zipfile.ZipFile(file).namelist()]
    assert {Path(name).suffix for name in parts} == {".npy", ".npz", ".parquet", ".text"}


def rewrite_manifest(folder, change):
    manifest = build.read_manifest(folder)
    change(manifest)
    with duckdb.connect(folder / "published.duckdb") as published:
        published.execute(f"create or replace macro stallwise_manifest() as $${json.dumps(manifest)}$$")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "published.duckdb").unlink(), "holds no published.duckdb"),
        (lambda folder: shutil.rmtree(folder / "published_models"), "lacks files"),
        (lambda folder: next(folder.glob("*/scored_deals*")).write_bytes(b"PK"), "scored_deals.* is damaged"),
        (lambda folder: rewrite_manifest(folder, lambda old: old.update(format=0)), "another release"),
        (
            lambda folder: rewrite_manifest(folder, lambda old: old["entries"]["scored_deals"].update(version=0)),
            "another release",
        ),
    ],
)
def test_a_folder_that_cannot_serve_says_why(planted, tmp_path, damage, message):
    damage(folder := published_copy(planted.folder, tmp_path / "served"))
    with pytest.raises(stallwise.UserError, match=message):
        stallwise.open(folder)


def test_a_partial_build_keeps_the_other_models_and_a_skipped_one_gives_its_reason(small, tmp_path):
    project, before = small.copy_to(tmp_path), build.read_manifest(small.folder)["entries"]
    project.build("deal_probabilities", data_dir=small.data_dir, dataset="small", deals_method="none")
    after = build.read_manifest(project.folder)["entries"]
    assert [name for name in before if after[name] != before[name]] == ["scored_deals"]
    market = stallwise.open(project.folder)
    quote = market.quote({"title": "lamp"}).iloc[0]
    assert quote.suggested_price > 0
    assert pd.isna(quote.deal_probability)
    assert quote.reason == "there is no deal model, since deals_method is none"
    with pytest.raises(stallwise.UserError, match="deals_method is none"):
        market.price_curve({"title": "lamp"}, [10])
