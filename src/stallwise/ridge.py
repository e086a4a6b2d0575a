"""Several ridge or logistic regressions on one wide matrix, solved side by side so that each pass over it
serves them all.
"""

from typing import Any

import numpy as np
from scipy.special import expit

from stallwise.arrays import Floats
from stallwise.factored import Factored

MAX_STEPS = 80
NEWTON_STEPS = 6
PATH_STEPS = 60
# With more rows than this, a looser solution predicts as well.
MANY_ROWS = 60_000


def solve_ridges(matrix: Factored, targets: Floats, row_weights: Floats, penalties: Floats | float) -> Floats:
    """A column of weights for each column of `row_weights`. There is no intercept."""
    row_weights = row_weights.astype(np.float32)
    pull = matrix.transposed_times((row_weights * targets[:, None]).astype(np.float32))
    # Damping only the commonest columns takes fewer steps than damping all, or none.
    damping = 1 / (1 + matrix.column_squares()[:, None] / np.float32(10 * np.max(penalties)))
    tolerance = 0.003 if len(targets) <= MANY_ROWS else 0.015
    return _conjugate_gradients(matrix, pull, row_weights, np.float32(penalties), damping, tolerance)


def ridge_path(matrix: Factored, targets: Floats, is_fitted: np.ndarray, penalties: Floats) -> Floats:
    """Every row's answer under each penalty. One Lanczos basis of the rows' inner products serves all of them."""
    wanted = direction = targets * is_fitted
    basis, images = np.zeros((2, PATH_STEPS, len(targets)))
    for count in range(PATH_STEPS):
        size = np.linalg.norm(direction)
        for _ in range(2):
            direction = direction - (basis[:count] @ direction) @ basis[:count]
        # Few columns or rows exhaust the directions early.
        if np.linalg.norm(direction) <= 1e-6 * size:
            break
        basis[count] = direction / np.linalg.norm(direction)
        images[count] = matrix.gram_times(basis[count].astype(np.float32))
        direction = images[count] * is_fitted
    systems = basis @ images.T + penalties[:, None, None] * np.eye(PATH_STEPS)
    return images.T @ np.linalg.solve(systems, basis @ wanted).T


def solve_logistics(
    matrix: Factored, labels: Floats, scales: Floats, offsets: Floats, start: Floats | None = None
) -> Floats:
    """A column of weights for each column of labels, where NaN is unknown. Each weight's prior deviation is
    its scale.
    """
    is_known, labels = ~np.isnan(labels), np.nan_to_num(labels).astype(np.float32)
    penalties = (np.maximum(scales, 1e-3) ** -2).astype(np.float32)
    weights = np.zeros_like(penalties) if start is None else start
    logits, squares = matrix.times(weights) + offsets.astype(np.float32), matrix.column_squares()[:, None]
    for _ in range(NEWTON_STEPS if start is None else NEWTON_STEPS // 2):
        chances = expit(logits)
        curvature = is_known * np.maximum(chances * (1 - chances), 1e-4)
        pull = matrix.transposed_times(is_known * (labels - chances)) - penalties * weights
        damping = 1 / (penalties + squares * curvature.mean(axis=0) / 10)
        change = _conjugate_gradients(matrix, pull, curvature, penalties, damping, tolerance=0.15)
        moves = matrix.times(change)
        # Newton's step overshoots on a rare label, so the best of a few shorter ones is taken.
        sizes = np.array([1, 0.5, 0.25, 0.1, 0.03], np.float32)
        losses = [
            np.sum(is_known * np.logaddexp(0, (1 - 2 * labels) * (logits + size * moves)), axis=0)
            + size * _dots(penalties * change, weights + size / 2 * change)
            for size in sizes
        ]
        size = sizes[np.argmin(losses, axis=0)]
        weights, logits = weights + size * change, logits + size * moves
    return weights


def _conjugate_gradients(
    matrix: Factored, residual: Floats, row_weights: Floats, penalties: Any, damping: Floats, tolerance: float
) -> Floats:
    weights, direction = np.zeros_like(residual), residual * damping
    size = _dots(residual, direction)
    goal = tolerance**2 * size
    for _ in range(MAX_STEPS):
        if (size <= goal).all():
            break
        image = matrix.transposed_times(row_weights * matrix.times(direction))
        image += penalties * direction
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
