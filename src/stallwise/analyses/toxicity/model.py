"""The stored toxicity model: a trained classifier, or the name of a pretrained one."""

from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.toxicity.calibration import Calibration
from stallwise.analyses.toxicity.classifier import Classifier
from stallwise.analyses.toxicity.cross_fitting import CrossFitted
from stallwise.numerics.arrays import Floats, dense_rows, positions
from stallwise.runs.analysis import Model
from stallwise.runs.scorer import columns

LABELS = columns(string="label", int64="toxic_count", float64="threshold auc average_precision")
CURVES = columns(string="label", float64="threshold precision recall")
LOSSES = columns(int32="epoch", float64="training_loss validation_loss")


@dataclass(frozen=True)
class TrainedToxicity:
    classifier: Classifier
    calibration: Calibration
    cross_fitted: CrossFitted

    def logits(self, comments: pa.Table) -> Floats:
        """A comment that it learned from, and whose text is the same, has its log odds from the cross-fitting."""
        known = self.cross_fitted.comments
        at = positions(comments["comment_id"], known["comment_id"])
        is_known = (at >= 0) & (known["text_hash"].to_numpy()[at] == comments["text_hash"].to_numpy())
        logits = dense_rows(known["logits"])[at]
        if not is_known.all():
            logits[~is_known] = self.calibration.apply(self.classifier.logits(comments["text"].filter(~is_known)))
        return logits


@dataclass(frozen=True)
class ToxicityModel(Model):
    version = 2

    # In the schemas above.
    labels: pa.Table
    curves: pa.Table
    losses: pa.Table
    # It has one of these.
    trained: TrainedToxicity | None = None
    pretrained: str | None = None
