from collections import Counter

import pandas as pd
import pytest

from stallwise.cli.commands import main

INPUTS = ("listings", "descriptions", "ratings", "purchases", "events", "comments", "shops")


def generate(folder, *options):
    main(["demo-data", str(folder), "--format", "parquet", *options])
    return {name: pd.read_parquet(folder / f"{name}.parquet") for name in (*INPUTS, "truth/listings")}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("market"))


def test_the_inputs_belong_together(market):
    listings, purchases = market["listings"].set_index("listing_id"), market["purchases"].query("status == 'completed'")
    assert set(listings.shop_id) <= set(market["shops"].shop_id)
    first_sales = purchases[purchases.listing_id.isin(listings.index)].groupby("listing_id").purchased_at.min()
    assert first_sales.to_dict() == listings.sold_at.dropna().to_dict()
    assert not (listings.sold_at < listings.listed_at).any()
    first = purchases.groupby(["user_id", "listing_id"], as_index=False).purchased_at.min()
    for name, time in (("ratings", "rated_at"), ("comments", "posted_at")):
        reactions = market[name].merge(first, how="left")
        assert (reactions[time] >= reactions.purchased_at).all()


def test_the_marketplace_is_a_living_one(market):
    listings, purchases = market["listings"].merge(market["truth/listings"]), market["purchases"]
    assert purchases.user_id.isna().any()
    assert (purchases.amount < 0).any()
    assert not purchases.listing_id.isin(listings.listing_id).all()
    assert not listings.query("is_one_off and sold_at.notna()").is_active.any()
    relisted = listings.query("listing_id != original_id").merge(listings, left_on="original_id", right_on="listing_id")
    assert len(relisted) > 100
    assert (relisted.title_x == relisted.title_y).all()
    assert (relisted.listed_at_x >= relisted.listed_at_y).all()


def test_popularity_and_vocabulary_have_long_tails(market):
    sales = market["purchases"].listing_id.value_counts()
    assert sales.head(len(sales) // 10).sum() > 0.4 * sales.sum()
    words = Counter(market["descriptions"].description.str.findall(r"[A-Za-z]+").explode())
    assert sum(count <= 2 for count in words.values()) > 0.4 * len(words)


def test_boilerplate_and_rudeness_are_planted(market):
    texts = market["descriptions"].merge(market["truth/listings"]).merge(market["listings"])
    assert all(policy in text for policy, text in zip(texts.boilerplate, texts.description, strict=True))
    assert texts.groupby("shop_id").boilerplate.nunique().max() == 1
    assert (texts.boilerplate != "").mean() > 0.5
    assert 0.02 < market["comments"].insult.mean() < market["comments"].toxic.mean() < 0.15


def test_a_seed_fixes_the_data_and_options_set_its_size(tmp_path):
    options = "--scale", "0.05", "--listings", "123"
    first, again = generate(tmp_path / "a", *options), generate(tmp_path / "b", *options)
    assert all(first[name].equals(again[name]) for name in INPUTS)
    assert not first["listings"].equals(generate(tmp_path / "c", *options, "--seed", "1")["listings"])
    first["purchases"] = first["purchases"].query("status != 'refunded'")
    assert [len(first[name]) for name in INPUTS if name != "events"] == [123, 123, 750, 2000, 150, 10]


@pytest.mark.parametrize("seed", range(8))
def test_the_smallest_marketplace_can_be_written(tmp_path, seed):
    assert len(generate(tmp_path, "--scale", "0.0001", "--seed", str(seed))["listings"]) == 1


def test_no_file_is_overwritten(tmp_path, capsys):
    (tmp_path / "listings.csv").write_text("mine")
    with pytest.raises(SystemExit):
        main(["demo-data", str(tmp_path)])
    assert "is not empty" in capsys.readouterr().err
    assert (tmp_path / "listings.csv").read_text() == "mine"
