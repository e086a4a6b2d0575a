import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares
from scipy.special import expit

from stallwise.numerics.gauss_newton import gauss_newton


@given(st.integers(0, 2**32))
def test_it_finds_the_bounded_minimum_that_scipy_does(seed):
    random, lowest = np.random.default_rng(seed), np.array([-np.inf, 0, 0])
    design = random.normal(size=(200, 3))
    targets = expit(design @ random.normal(size=3)) + random.normal(0, 0.3, 200)

    def residuals(weights):
        return np.append((expit(design @ weights) - targets) / 0.3, weights)

    def jacobian(weights):
        chances = expit(design @ weights)[:, None]
        return np.vstack([design * chances * (1 - chances) / 0.3, np.eye(3)])

    found, _ = gauss_newton(residuals, jacobian, np.full(3, 0.1), lowest)
    expected = least_squares(residuals, np.full(3, 0.1), bounds=(lowest, np.inf))
    assert np.all(found >= lowest)
    assert np.sum(residuals(found) ** 2) == pytest.approx(2 * expected.cost, abs=0.05)
