"""A model that is shown to be no better than its baseline publishes no finding."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp

from stallwise.runs.evidence import Gain, Verdict


@given(st.integers(0, 2**32), st.integers(100, 2000), st.floats(-0.3, 0.3))
def test_a_verdict_agrees_with_two_one_sided_t_tests(seed, count, mean):
    gains, useful = np.random.default_rng(seed).normal(mean, 1, count), 0.1
    is_better, is_useless = ttest_1samp(gains, 0).statistic > 2, ttest_1samp(gains, useful).statistic < -2
    expected = Verdict.BETTER if is_better else Verdict.NO_BETTER if is_useless else Verdict.TOO_FEW_ROWS
    assert Gain.paired(gains, useful).verdict is expected


def noise(listings, purchases, comments):
    """A marketplace in which nothing goes with anything, but for some listings being more popular."""
    random = np.random.default_rng(0)

    def texts(count):
        return [" ".join(words) for words in random.choice([f"w{number}" for number in range(300)], (count, 6))]

    popularity = 1 / np.arange(1, 301)
    return {
        "listings": pd.DataFrame(
            {
                "listing_id": range(listings),
                "shop_id": np.arange(listings) % 100,
                "size": random.integers(9, size=listings),
                "title": texts(listings),
                "price": random.lognormal(3, 0.5, listings).round(2),
                "deal_outcome": random.integers(2, size=listings),
            }
        ),
        "purchases": pd.DataFrame(
            {
                "user_id": random.integers(purchases // 6, size=purchases),
                "listing_id": random.choice(300, purchases, p=popularity / popularity.sum()),
            }
        ),
        "comments": pd.DataFrame(
            {"comment_id": range(comments), "text": texts(comments), "toxic": random.integers(2, size=comments)}
        ),
    }


PREDICTIONS = ["price_suggestions", "deal_probabilities", "comment_toxicity", "shop_neighbors", "shop_segments"]
FITS = ["prices.suggestions", "deals", "toxicity", "shops"]


def test_with_enough_rows_of_noise_the_predictions_are_withheld_and_the_descriptions_stay(project):
    project.write(**noise(listings=4000, purchases=40_000, comments=8000))
    described = ["price_regression_terms", "related_listings"]
    project.build(*PREDICTIONS, *described, "recommendations", text_encoder="none", toxicity_method="linear")
    runs = project.runs()
    assert [fit for fit in FITS if "no better than" not in (runs[fit][1] or "")] == []
    assert [table for table in PREDICTIONS if not project.mart(table).empty] == []
    assert [table for table in described if project.mart(table).empty] == []
    assert project.rows("select distinct source, score < 0 from marts.recommendations order by source") == [
        ("buy_again", True),
        ("popularity", True),
    ]


def test_with_too_few_rows_to_tell_they_are_published_with_a_note(project):
    project.write(listings=noise(listings=60, purchases=6, comments=0)["listings"]).build("deal_probabilities")
    assert "too few held-out rows" in project.runs()["deals"][1]
    assert len(project.mart("deal_probabilities")) == 60


def test_shops_whose_buyers_hardly_ever_use_a_second_one_get_no_segments(project):
    random, count = np.random.default_rng(0), 30_000
    sizes = 1 / np.arange(1, 301)
    users = np.where(random.random(count) < 0.03, random.integers(count, size=count), np.arange(count))
    shops = random.choice(300, count, p=sizes / sizes.sum())
    project.write(purchases=pd.DataFrame({"user_id": users, "shop_id": shops})).build("shop_segments")
    assert "no better than" in project.runs()["shops"][1]
    assert project.mart("shop_segments").empty


def test_shops_with_a_faint_but_real_signal_get_their_neighbors(project):
    random, count = np.random.default_rng(0), 50_000
    users, shops = random.integers(2500, size=count), random.integers(200, size=count)
    # Ten groups, and a buyer now and then goes to a shop of their own group on purpose.
    shops = np.where(random.random(count) < 0.15, shops // 10 * 10 + users % 10, shops)
    project.write(purchases=pd.DataFrame({"user_id": users, "shop_id": shops})).build("shop_neighbors")
    found = project.mart("shop_neighbors")
    assert (found.shop_id.astype(int) % 10 == found.neighbor_shop_id.astype(int) % 10).mean() > 0.2
