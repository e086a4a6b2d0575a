"""Nonlinear least squares with lower bounds, for many rows and few parameters.

SciPy's least_squares decomposes the whole Jacobian in each step. The normal equations are ten times as fast.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import lsq_linear

from stallwise.numerics.arrays import Floats
from stallwise.runtime.parallel import one_thread_each

MAX_STEPS, MAX_HALVINGS = 60, 12
# Of the sum of squares, with residuals in standard deviations.
TOLERANCE = 0.01


def gauss_newton(
    residuals: Callable[[Floats], Floats], jacobian: Callable[[Floats], Floats], start: Floats, lowest: Floats
) -> tuple[Floats, Floats]:
    """The parameters, and J'J for the Jacobian J at the last step. J must have full rank, as priors ensure."""
    # The matrices are too narrow for threads to pay.
    with one_thread_each():
        parameters, errors = start, residuals(start)
        for _ in range(MAX_STEPS):
            matrix, before = jacobian(parameters), errors @ errors
            curvature = matrix.T @ matrix
            root = np.linalg.cholesky(curvature)
            wanted = -np.linalg.solve(root, matrix.T @ errors)
            step = lsq_linear(root.T, wanted, (lowest - parameters, np.inf), method="bvls").x
            for halvings in range(MAX_HALVINGS):
                tried = np.maximum(parameters + step / 2**halvings, lowest)
                if (tried_errors := residuals(tried)) @ tried_errors < before:
                    parameters, errors = tried, tried_errors
                    break
            if before - errors @ errors < TOLERANCE:
                break
    return parameters, curvature
