import numpy as np
import pytest

from stallwise.analyses.prices.suggestions import intervals


def test_a_large_group_with_heavy_tails_is_widened_until_it_is_covered():
    random = np.random.default_rng(0)

    def draw(count):
        levels = random.integers(10, size=(count, 1))
        return levels, np.where(levels[:, 0] == 3, random.standard_t(2, count) * 1.3, random.normal(size=count))

    levels, errors = draw(20_000)
    factors = intervals.fit_level_factors(errors, levels, 10)
    low, high = intervals.conformal_ends(intervals.sorted_errors(errors / factors[levels[:, 0]]), 0.95)
    new_levels, new_errors = draw(50_000)
    scaled = new_errors / factors[new_levels[:, 0]]
    for level in range(10):
        is_member = new_levels[:, 0] == level
        assert ((low <= scaled) & (scaled <= high))[is_member].mean() == pytest.approx(0.95, abs=0.015)
