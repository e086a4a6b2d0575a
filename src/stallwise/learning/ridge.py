"""Several ridge regressions on one wide matrix, solved side by side so that each pass over it serves them all."""

import numpy as np

from stallwise.arrays import Floats
from stallwise.factored import Factored

TOLERANCE, MAX_STEPS = 0.003, 80


def solve_ridges(matrix: Factored, targets: Floats, row_weights: Floats, penalties: Floats | float) -> Floats:
    """A column of weights for each column of `row_weights`, by conjugate gradients. There is no intercept."""
    row_weights, penalty = row_weights.astype(np.float32), np.float32(penalties)
    residual = matrix.transposed_times((row_weights * targets.reshape(len(targets), -1)).astype(np.float32))
    # Damping only the commonest columns takes fewer steps than damping all, or none.
    damping = 1 / (1 + matrix.column_squares()[:, None] / (10 * np.max(penalty)))
    weights, direction = np.zeros_like(residual), residual * damping
    size = _dots(residual, direction)
    goal = TOLERANCE**2 * size
    for _ in range(MAX_STEPS):
        if (size <= goal).all():
            break
        image = matrix.transposed_times(row_weights * matrix.times(direction))
        image += penalty * direction
        step = size / np.maximum(_dots(direction, image), 1e-30)
        weights += step * direction
        residual -= step * image
        damped = residual * damping
        previous, size = size, _dots(residual, damped)
        direction *= size / np.maximum(previous, 1e-30)
        direction += damped
    return weights


def _dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)
