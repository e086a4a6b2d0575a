"""Ridge and logistic regressions on one wide sparse matrix, several at once, with one to a core."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from stallwise.numerics.arrays import Booleans, Floats
from stallwise.numerics.factored import Factored
from stallwise.runtime.parallel import in_parallel, one_thread_each

MAX_CG_ITERATIONS, NEWTON_ITERATIONS, LANCZOS_ITERATIONS = 80, 10, 60


def solve_ridges(
    matrix: Factored, targets: Floats, row_weights: Floats, penalty: float, tolerance: float = 0.003
) -> Floats:
    """Weighted ridge regression without an intercept: a column of coefficients for each column of `row_weights`.

    It solves the normal equations (X' W X + penalty I) b = X' W y by conjugate gradients, to this relative residual.
    """
    shape = (matrix.shape[1], matrix.shape[1])
    # A Jacobi preconditioner, weakened so that it acts on the commonest columns only, which takes fewer iterations.
    diagonal = 1 / (1 + matrix.column_squares() / np.float32(10 * penalty))
    preconditioner = LinearOperator(shape, lambda vector: diagonal * vector, dtype=np.float32)

    def solve(column: int) -> Floats:
        weights = row_weights[:, column].astype(np.float32)

        def product(vector: Floats) -> Floats:
            return matrix.transposed_times(weights * matrix.times(vector)) + np.float32(penalty) * vector

        system = LinearOperator(shape, product, dtype=np.float32)
        right_hand_side = matrix.transposed_times(weights * targets.astype(np.float32))
        return cg(system, right_hand_side, rtol=tolerance, maxiter=MAX_CG_ITERATIONS, M=preconditioner)[0]

    return _by_column(solve, row_weights.shape[1])


def ridge_path(matrix: Factored, targets: Floats, is_fitted: Booleans, penalties: Floats) -> Floats:
    """Every row's prediction under each penalty, from a ridge regression on the rows of `is_fitted`.

    In the dual form, (K + penalty I) a = y with the kernel K = X X'. A Krylov subspace does not change with a shift of
    the diagonal, so one Lanczos basis serves all the penalties, each of which is then a small dense system.
    """
    fitted_targets = direction = targets * is_fitted
    basis, kernel_times_basis = np.zeros((2, LANCZOS_ITERATIONS, len(targets)))
    for count in range(LANCZOS_ITERATIONS):
        norm = np.linalg.norm(direction)
        # Gram-Schmidt is done twice, since once leaves rounding errors that grow.
        for _ in range(2):
            direction = direction - (basis[:count] @ direction) @ basis[:count]
        # Few columns or rows exhaust the subspace early.
        if np.linalg.norm(direction) <= 1e-6 * norm:
            break
        basis[count] = direction / np.linalg.norm(direction)
        kernel_times_basis[count] = matrix.gram_times(basis[count].astype(np.float32))
        direction = kernel_times_basis[count] * is_fitted
    projected = basis @ kernel_times_basis.T + penalties[:, None, None] * np.eye(LANCZOS_ITERATIONS)
    return kernel_times_basis.T @ np.linalg.solve(projected, basis @ fitted_targets).T


def solve_logistics(
    matrix: Factored, labels: Floats, prior_sds: Floats, offsets: Floats, start: Floats | None = None
) -> Floats:
    """Logistic regression by trust-region Newton: a column of coefficients for each column of 0/1 labels.

    A label of NaN is unknown. Each coefficient has a normal prior around zero. A warm start halves the iterations.
    """
    from scipy.optimize import minimize

    options = {"maxiter": NEWTON_ITERATIONS if start is None else NEWTON_ITERATIONS // 2, "initial_trust_radius": 10}

    def solve(column: int) -> Floats:
        scales = np.maximum(prior_sds[:, column], 1e-3).astype(np.float32)
        objective = _LogisticObjective(matrix, labels[:, column], scales, np.float32(offsets[column]))
        first = np.zeros(len(scales)) if start is None else (start[:, column] / scales).astype(float)
        found = minimize(
            objective.loss_and_gradient,
            first,
            method="trust-ncg",
            jac=True,
            hessp=objective.hessian_times,
            options=options,
        )
        return (scales * found.x).astype(np.float32)

    return _by_column(solve, labels.shape[1])


class _LogisticObjective:
    """The negative log posterior, of coefficients in units of their prior deviations."""

    def __init__(self, matrix: Factored, labels: Floats, scales: Floats, offset: np.float32) -> None:
        self._matrix, self._scales, self._offset = matrix, scales, offset
        self._is_known, self._labels = ~np.isnan(labels), np.nan_to_num(labels).astype(np.float32)
        self._latest: tuple[Floats, Floats] | None = None

    def loss_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        logits = self._logits(point)
        loss = np.sum(self._is_known * np.logaddexp(0, (1 - 2 * self._labels) * logits), dtype=float)
        gradient = self._matrix.transposed_times(self._is_known * (expit(logits) - self._labels))
        return float(loss + point @ point / 2), self._scales * gradient + point

    def hessian_times(self, point: Floats, direction: Floats) -> Floats:
        probabilities = expit(self._logits(point))
        variances = self._is_known * probabilities * (1 - probabilities)
        return self._scales * self._matrix.transposed_times(variances * self._times(direction)) + direction

    def _logits(self, point: Floats) -> Floats:
        """Kept, since many Hessian products are taken at one point."""
        if self._latest is None or not np.array_equal(point, self._latest[0]):
            self._latest = point.copy(), self._times(point) + self._offset
        return self._latest[1]

    def _times(self, vector: Floats) -> Floats:
        return self._matrix.times(self._scales * vector.astype(np.float32))


def _by_column(solve: Callable[[int], Floats], count: int) -> Floats:
    with one_thread_each():
        return np.column_stack(in_parallel(solve, range(count)))
