"""Probabilities for the labelled comments from fits that did not see them, since the final model has learned them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from stallwise.analyses.toxicity.calibration import Calibration, fit_calibration
from stallwise.analyses.toxicity.labelled import Labelled
from stallwise.analyses.toxicity.linear import LinearModel, fit_linear
from stallwise.numerics.arrays import Floats, as_column, dense_rows
from stallwise.numerics.factored import Factored
from stallwise.numerics.lookup import index_of


@dataclass(frozen=True)
class CrossFitted:
    """By the linear model alone: the LSTM would take many times as long."""

    # One row for each labelled comment: comment_id, text_hash, and the calibrated `logits` of its labels.
    comments: pa.Table
    # The first fold's fit, which meets a refit's folds on equal terms, and the calibration of all of them.
    first_fold: LinearModel
    calibration: Calibration

    def logits(self, comments: pa.Table) -> Floats:
        """NaN for a comment that is not among its own, or whose text has changed."""
        at = index_of(self.comments).positions(comments["comment_id"])
        is_known = (at >= 0) & (self.comments["text_hash"].to_numpy()[at] == comments["text_hash"].to_numpy())
        return np.where(is_known[:, None], dense_rows(self.comments["logits"].take(at.clip(0))), np.nan).astype(float)


def cross_fit(design: Factored, rows: Labelled, word_vectors: Floats | None, fold_count: int) -> CrossFitted:
    comments, labels = rows.comments, rows.labels
    folds = comments["copy_hash"].to_numpy() % np.uint64(fold_count)
    logits, first_fold = np.zeros(labels.shape), None
    for fold in range(fold_count):
        model = fit_linear(design, np.where((folds == fold)[:, None], np.nan, labels), word_vectors)
        logits[folds == fold] = model.logits(design)[folds == fold]
        first_fold = first_fold or model
    assert first_fold
    calibration = fit_calibration(logits[rows.is_representative], labels[rows.is_representative], rows.offsets)
    table = comments.select(["comment_id", "text_hash"]).append_column("logits", as_column(calibration.apply(logits)))
    return CrossFitted(table, first_fold, calibration)
