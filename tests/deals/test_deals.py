import numpy as np
import pandas as pd
import pytest

COUNT = 600


def test_the_planted_probabilities_are_recovered(demo):
    found = demo.mart("deal_probabilities").merge(demo.input("truth/listings"), on="listing_id", suffixes=("", "_true"))
    for rows in (found[found.known_outcome.isna()], found[found.known_outcome.notna()]):
        assert rows.deal_probability.corr(rows.deal_probability_true) > 0.75
        assert rows.deal_probability.mean() == pytest.approx(rows.deal_probability_true.mean(), abs=0.03)


def test_the_planted_drivers_are_named(demo):
    drivers = demo.mart("deal_drivers")
    assert set(drivers[drivers.word.isna()].nsmallest(3, "rank").driver) == {
        "photo_count",
        "price_against_market",
        "description",
    }
    effects = drivers.dropna().groupby("word").effect.mean()
    assert effects["gift"] > 0 > effects["scratch"]


def test_young_listings_are_no_failures(demo):
    found = (
        demo.mart("deal_probabilities")
        .merge(demo.input("listings"))
        .merge(demo.input("truth/listings"), on="listing_id")
    )
    young = found[pd.to_datetime(found.listed_at) > pd.to_datetime(found.listed_at).max() - pd.Timedelta(days=20)]
    assert young.known_outcome.isna().all()
    assert young.sold_at.notna().mean() < 0.6 * young.deal_probability_y.mean()
    assert young.deal_probability_x.mean() == pytest.approx(young.deal_probability_y.mean(), abs=0.04)


@pytest.mark.slow
def test_copies_share_a_fold_but_a_stock_phrase_is_learned(project):
    numbers = np.arange(COUNT)
    texts = np.where(
        numbers < 200, [f"copy {number // 2}" for number in numbers], np.where(numbers % 2, "mint", "worn")
    )
    outcomes = np.where(numbers < 200, numbers // 2 % 2, (numbers % 2) ^ (numbers % 7 == 0))
    project.write(listings=pd.DataFrame({"listing_id": numbers, "description": texts, "deal_outcome": outcomes}))
    project.build("deal_probabilities")
    copies = "from intermediate.int_deal_folds where listing_id::int < 200"
    assert len(project.rows(f"select distinct listing_id::int // 2, fold {copies}")) == 100
    stock = project.mart("deal_probabilities").loc[lambda rows: rows.listing_id.astype(int) >= 200]
    by_phrase = stock.groupby(stock.listing_id.astype(int) % 2).deal_probability.mean()
    assert by_phrase.tolist() == pytest.approx([1 / 7, 6 / 7], abs=0.06)
