import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from stallwise.numerics.row_products import row_products


@given(st.integers(0, 2**32), st.integers(0, 600), st.floats(0, 0.5))
def test_they_are_those_of_the_dense_rows(seed, count, density):
    random = np.random.default_rng(seed)
    left, right = (sp.random(size, 30, density, "csr", np.float32, random) for size in (130, 20))
    rows, others = np.sort(random.integers(130, size=count)), random.integers(20, size=count)
    expected = np.sum(left.toarray()[rows] * right.toarray()[others], axis=1)
    np.testing.assert_allclose(row_products(left, rows, right, others), expected, atol=1e-5)
