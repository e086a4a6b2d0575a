import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stallwise.analyses.ratings.trends import benjamini_hochberg, compare_periods, probability_lower

STARS = np.arange(1.0, 6)
TALLIES = st.lists(st.integers(0, 60), min_size=5, max_size=5).map(lambda votes: np.array(votes) + 1.0)


def compare(earlier, recent):
    earlier, recent = np.array(earlier, float), np.array(recent, float)
    return pd.DataFrame(compare_periods(earlier, recent, earlier + recent + [1, 0.3, 0.7, 2, 6], STARS))


@given(TALLIES, TALLIES)
def test_the_probability_of_a_lower_mean_agrees_with_sampling(first, second):
    means = [np.random.default_rng(at).dirichlet(votes, 40_000) @ STARS for at, votes in enumerate((first, second))]
    assert probability_lower(first[None], second[None])[0] == pytest.approx(np.mean(means[0] < means[1]), abs=0.015)


def test_the_far_tail_is_that_of_two_betas():
    exact = stats.beta(380, 20).expect(stats.beta(20, 10).sf, lb=0.7, ub=1, epsabs=1e-12)
    found = 1 - probability_lower(np.array([[10.0, 20]]), np.array([[20.0, 380]]))[0]
    assert exact < 1e-5
    assert found == pytest.approx(exact, rel=0.01)


@given(st.lists(st.floats(0, 1).map(lambda p: p**4), min_size=1, max_size=30))
def test_discoveries_are_those_of_scipy(p_values):
    expected = stats.false_discovery_control(p_values) <= 0.05
    assert benjamini_hochberg(np.array(p_values), 0.05).tolist() == expected.tolist()


def test_few_marketplaces_of_steady_shops_get_any_alarm():
    random, alarms = np.random.default_rng(0), []
    for _ in range(60):
        shares = random.dirichlet([1, 0.3, 0.7, 2, 6], 300)
        periods = [random.multinomial(random.lognormal(size, 1.3, 300).astype(int), shares) for size in (3, 2)]
        alarms.append(compare(*periods).is_declining.any())
    assert np.mean(alarms) <= 0.05


def test_only_a_clear_and_large_fall_is_a_decline():
    shops = {
        "fell": ([2, 2, 6, 30, 60], [6, 5, 4, 3, 2]),
        "excellent, with one recent vote": ([0, 0, 0, 4, 300], [0, 0, 0, 0, 1]),
        "one bad vote": ([1, 1, 2, 6, 20], [1, 0, 0, 0, 0]),
        "huge, and a shade lower": ([0, 0, 0, 20_000, 80_000], [0, 0, 0, 25_000, 75_000]),
        "new": ([0] * 5, [9, 0, 0, 0, 0]),
    }
    found = compare(*zip(*shops.values(), strict=True))
    assert found.is_declining.tolist() == [True, False, False, False, False]
    assert found.loc[0, ["earlier_rating", "recent_rating"]].tolist() == pytest.approx([4.44, 2.5])
    assert found.probability_worse[1] < 0.5 < 0.999 < found.probability_worse[3]
    assert np.isnan(found.probability_worse[4])


def test_periods_and_rates_through_dbt(project):
    ratings = """shop_id,user_id,rating,rated_at
a,u1,5,2024-01-10
a,u2,4,2024-05-31 23:30
a,u3,2,2024-06-01 00:30
a,u4,1,2024-06-30
a,u5,1,2999-01-01
a,u6,1,
b,u1,3,2024-02-01
c,u1,3,
"""
    earlier = [("paid", 9)] * 3 + [("cancelled", 9)]
    recent = [("paid", 9), ("paid", 9), ("paid", -9), ("Refunded", 9), ("cancelled", 9)]
    lines = [
        ("a", day, *line) for day, given in {"2024-03-01": earlier, "2024-06-15": recent}.items() for line in given
    ]
    purchases = pd.DataFrame(lines, columns=["shop_id", "purchased_at", "status", "amount"])
    project.write(ratings=ratings, purchases=purchases).build("shop_trends", trend_days=30, time_zone="Asia/Tokyo")
    found = project.mart("shop_trends").set_index("shop_id")
    assert found.index.tolist() == ["a", "b"]
    assert found.recent_from.a == pd.Timestamp("2024-06-01")
    expected = {"rating": [4.5, 1.5], "line_count": [4, 4], "refund_rate": [0, 0.5], "cancellation_rate": [0.25, 0.25]}
    for name, values in expected.items():
        assert found.loc["a", [f"earlier_{name}", f"recent_{name}"]].tolist() == values
    assert found.loc["b", ["recent_rating", "probability_worse", "recent_refund_rate"]].isna().all()


def test_the_demo_shops_that_slipped_are_found(demo):
    shops = demo.mart("shop_scorecards").merge(demo.input("truth/shops"))
    assert shops.is_declining[~shops.is_slipping].sum() <= 1
    assert shops.is_declining[shops.is_slipping].mean() > 0.5
