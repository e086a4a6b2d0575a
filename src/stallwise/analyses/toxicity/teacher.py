"""The pretrained model as a member of the trained one: a probe on its states, stacked with the trained log odds.

It is slow, so it reads only as many comments as a budget allows, those that the trained model is least sure of first.
The budget is in tokens rather than seconds, so that the result is the same on any machine.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import minimize

from stallwise.analyses.toxicity.bert import MAX_TOKENS, BertReader
from stallwise.analyses.toxicity.probe import Probe, balanced_order, fit_probe
from stallwise.numerics.arrays import Floats, Integers

# About what two cores read.
TOKENS_PER_MINUTE = 300_000
MIN_EXAMPLES, PRIOR_SD = 50, 1.3
# The stack is regularised toward the mean of the two log odds.
EVEN_WEIGHTS, WEIGHT_PENALTY = np.array([0.5, 0.5, 0.0]), np.array([5, 5, 0.1])


@dataclass(frozen=True)
class Teacher:
    probe: Probe
    # For each label, the weights of the trained log odds and of the probe's, and an intercept.
    weights: Floats

    def revised(self, reader: BertReader, texts: pa.ChunkedArray, logits: Floats, tokens: float) -> Floats:
        """The trained model's calibrated log odds, which a text that is not read keeps."""
        rows, states = _read(reader, texts, _least_sure_first(logits), tokens)
        revised = logits.copy()
        if len(rows):
            revised[rows] = (
                self.weights[0] * logits[rows] + self.weights[1] * self.probe.logits(states) + self.weights[2]
            )
        return revised


def fit_teacher(
    reader: BertReader,
    texts: pa.ChunkedArray,
    labels: Floats,
    logits: Floats,
    train: Integers,
    validation: Integers,
    tokens: float,
) -> Teacher | None:
    """The probe learns from the training rows and the stack from the validation rows, whose `logits` are held out.

    None if it can read too few of them.
    """
    order = train[balanced_order((labels[train] == 1).any(axis=1))]
    rows, states = _read(reader, texts, order, tokens * 2 / 3)
    if len(rows) < MIN_EXAMPLES:
        return None
    teacher = Teacher(fit_probe(states, labels[rows], PRIOR_SD), np.zeros(0))
    rows, states = _read(reader, texts, validation[_least_sure_first(logits[validation])], tokens / 3)
    if not len(rows):
        return None
    by_label = zip(logits[rows].T, teacher.probe.logits(states).T, labels[rows].T, strict=True)
    return replace(teacher, weights=np.column_stack([_stack_weights(*columns) for columns in by_label]))


def _stack_weights(trained: Floats, probed: Floats, label: Floats) -> Floats:
    is_known = ~np.isnan(label)
    signed = (1 - 2 * label[is_known, None]) * np.column_stack([trained, probed, np.ones(len(label))])[is_known]

    def loss(weights: Floats) -> float:
        return np.logaddexp(0, signed @ weights).sum() + WEIGHT_PENALTY @ (weights - EVEN_WEIGHTS) ** 2

    return minimize(loss, EVEN_WEIGHTS, bounds=[(0, None), (0, None), (None, None)]).x


def _least_sure_first(logits: Floats) -> Integers:
    return np.argsort(np.abs(logits).min(axis=1), kind="stable")


def _read(reader: BertReader, texts: pa.ChunkedArray, order: Integers, tokens: float) -> tuple[Integers, Floats]:
    """The first of these rows, as far as the tokens go, without those in a language that it does not know."""
    costs = np.minimum(pc.utf8_length(texts).to_numpy()[order] / 4 + 2, MAX_TOKENS)
    rows = order[np.cumsum(costs) <= tokens]
    states = reader.outputs(texts.take(rows).to_pylist())
    is_read = ~np.isnan(states).any(axis=1)
    return rows[is_read], states[is_read]
