import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from stallwise.analyses.deals.demand import Offers
from stallwise.analyses.deals.demand_fit import fit_demand

# The chance of a sale, from the price over the market price and a quality between 0 and 1.
PEAKED = {
    "steep": lambda ratio, quality: 0.85 / (1 + ratio**8),
    "gentle": lambda ratio, quality: 0.7 / (1 + ratio**3),
    "straight": lambda ratio, quality: np.clip(1 - ratio / 2, 0, 1),
    "scales the chance": lambda ratio, quality: (0.3 + 0.6 * quality) / (1 + ratio**5),
    "scales the odds": lambda ratio, quality: expit(2 * quality - 1 - 4 * np.log(ratio)),
}
GRID = np.geomspace(0.2, 5, 400)


def fitted(chance, count=6000, seed=0, spread=0.3):
    """The curve, some offers and their qualities. The appeal is the mean chance over all prices, with an error."""
    random = np.random.default_rng(seed)
    prices, quality = random.normal(0, spread, count), random.random(count)
    mean = np.mean([chance(np.exp(price), quality) + 0 * quality for price in prices[:100]], axis=0)
    offers = Offers(logit(np.clip(mean + random.normal(0, 0.02, count), 0.01, 0.99)), np.zeros(count), prices)
    outcomes = 1.0 * (random.random(count) < chance(np.exp(prices), quality))
    return fit_demand(offers, outcomes), offers[:40], quality[:40]


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("shape", PEAKED)
def test_the_best_price_earns_nearly_the_most_that_the_true_curve_allows(shape, seed):
    chance = PEAKED[shape]
    curve, offers, quality = fitted(chance, seed=seed)
    best = np.exp(curve.best_prices(offers))
    assert np.mean(best * chance(best, quality) / np.max(GRID * chance(GRID, quality[:, None]), axis=-1)) > 0.97
    assert np.abs(curve.chances(offers) - chance(np.exp(offers.asked), quality)).mean() < 0.03


@pytest.mark.parametrize(("elasticity", "end"), [(0.5, np.inf), (2.5, -np.inf)])
def test_there_is_no_best_price_where_revenue_runs_to_an_end(elasticity, end):
    curve, offers, _ = fitted(lambda ratio, _: np.minimum(0.2 / elasticity * ratio**-elasticity, 1))
    assert set(curve.best_prices(offers)) == {end}


@pytest.mark.parametrize("chance", [lambda _, quality: 0.2 + 0.5 * quality, lambda ratio, _: expit(np.log(ratio))])
def test_a_chance_that_does_not_fall_shows_no_effect(chance):
    curve, offers, _ = fitted(chance)
    assert not curve.has_effect
    assert np.array_equal(curve.chances(offers), curve.chances(offers.at(offers.asked + 1)))


def test_a_dear_shops_low_appeal_is_not_counted_twice():
    random, chance = np.random.default_rng(0), PEAKED["gentle"]
    markups = random.normal(0, 0.4, 8000)
    prices, appeal = markups + random.normal(0, 0.2, 8000), logit(chance(np.exp(markups), 0))
    curve = fit_demand(Offers(appeal, markups, prices), 1.0 * (random.random(8000) < chance(np.exp(prices), 0)))
    at_market_price = curve.chances(Offers(appeal, markups, np.zeros(8000)))
    for shops in (markups > 0.2, markups < -0.2):
        assert at_market_price[shops].mean() == pytest.approx(chance(1, 0), abs=0.05)


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(5, 400), st.sampled_from([0, 1e-3, 0.3, 3]), st.floats(-3, 3))
def test_on_any_data_the_chance_never_rises_and_only_seen_prices_are_supported(seed, count, spread, wave):
    curve, offers, _ = fitted(lambda ratio, _: expit(3 * np.sin(wave * np.log(ratio))), count, seed, spread)
    prices = np.linspace(-20, 20, 2001)
    chances = curve.chances(offers[np.zeros(len(prices), int)].at(prices))
    assert np.all(np.diff(chances) <= 1e-15)
    assert 0 <= chances[-1] <= chances[0] <= 1
    assert np.all(np.abs(prices[curve.is_supported(prices)]) <= 4 * spread)
