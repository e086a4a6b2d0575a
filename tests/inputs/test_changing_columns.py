"""Columns that an export shows as they are today, under names that say nothing."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

COUNT = 3000


@pytest.mark.parametrize(("seed", "days"), [(0, 365), (1, 900)])
def test_what_follows_age_or_sale_is_left_out_and_what_predicts_a_sale_is_kept(project, seed, days):
    random = np.random.default_rng(seed)
    age, photos, is_new = random.integers(days, size=COUNT), random.integers(1, 9, COUNT), random.random(COUNT) < 0.5
    sells = random.random(COUNT) < expit(0.5 * (photos - 4.5) + 2 * (is_new - 0.5))
    wait = np.where(sells, random.integers(30, size=COUNT), 10_000)
    is_sold, listed_at = wait <= age, pd.Timestamp("2025-06-01") - pd.to_timedelta(age, "D")
    steady = {"fotos": photos, "estado": np.where(is_new, "nuevo", "usado"), "peso": random.integers(50, size=COUNT)}
    changing = {
        "tage": np.minimum(age, wait),
        "aufrufe": random.poisson(age * random.lognormal(0, 0.5, COUNT)),
        "lager": np.where(is_sold, 0, 1),
        "fase": np.where(is_sold & (random.random(COUNT) < 0.7), "cerrado", "abierto"),
        "envio": np.where(is_sold, random.choice(["dhl", "ups"], COUNT), None),
    }
    dates = {"listed_at": listed_at, "sold_at": (listed_at + pd.to_timedelta(wait, "D")).where(is_sold)}
    project.write(listings=pd.DataFrame({"listing_id": range(COUNT)} | dates | steady | changing))
    project.build("listing_attributes")
    found = project.mart("listing_attributes").set_index("attribute")
    assert set(found.index[found.is_used]) == set(found.index[found.is_used_for_prices]) == set(steady)
    assert found.reason[list(changing)].str.contains("age|sale").all()


def test_the_demos_counters_are_left_out(demo):
    used = demo.mart("listing_attributes").set_index("attribute").is_used
    assert used.to_dict() == {"material": True, "size_cm": True, "photo_count": True, "views": False, "stock": False}
