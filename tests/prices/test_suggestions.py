import numpy as np
import pandas as pd
import pytest


def test_intervals_follow_the_noise_and_placeholders_steer_nothing(project):
    random, count = np.random.default_rng(0), 3000
    is_wild, size = random.random(count) < 0.5, random.random(count)
    shop = np.where(np.arange(count) < 1000, np.arange(count) + 100, np.arange(count) % 40)
    truth = np.exp(4 + size + random.normal(0, 0.3, 1100)[shop] + random.normal(0, np.where(is_wild, 0.6, 0.1))).round(
        2
    )
    price = np.where(np.arange(count) % 3 == 0, np.nan, truth)
    price[[1, 2, 4]] = 109_999
    listings = {"listing_id": [f"{n:04}" for n in range(count)], "shop_id": shop, "price": price, "size": size}
    project.write(listings=pd.DataFrame(listings | {"kind": np.where(is_wild, "art", "tool")})).build(
        "price_suggestions"
    )

    found, is_hidden = project.mart("price_suggestions"), np.isnan(price)
    assert found.index[found.is_placeholder].tolist() == [1, 2, 4]
    assert found.suggested_price.max() < 1000
    assert found.is_new_shop[:1000].all()
    assert not found.is_new_shop[1000:].any()
    is_covered, width = (
        found.price_low.le(truth) & found.price_high.ge(truth),
        np.log(found.price_high / found.price_low),
    )
    for group in (is_wild, ~is_wild, found.is_new_shop, ~found.is_new_shop):
        assert is_covered[group & is_hidden].mean() == pytest.approx(0.95, abs=0.035)
    assert width[is_wild].mean() > 1.8 * width[~is_wild].mean()
    assert width[found.is_new_shop & ~is_wild].mean() > 1.5 * width[~found.is_new_shop & ~is_wild].mean()
    assert found.price_position.value_counts(normalize=True).to_dict() == pytest.approx(
        {"under": 0.025, "fair": 0.95, "over": 0.025}, abs=0.02
    )
    assert (found.top_driver[np.abs(size - 0.5) > 0.45] == "size").mean() > 0.7
