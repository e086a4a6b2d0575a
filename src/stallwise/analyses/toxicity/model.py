"""The stored toxicity model: a trained classifier, or the name of a pretrained one."""

from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.toxicity.calibration import Calibration
from stallwise.analyses.toxicity.classifier import Classifier
from stallwise.numerics.arrays import Floats
from stallwise.runs.analysis import Model
from stallwise.runs.scorer import columns

LABELS = columns(string="label", int64="toxic_count", float64="threshold auc average_precision")
CURVES = columns(string="label", float64="threshold precision recall")
LOSSES = columns(int32="epoch", float64="training_loss validation_loss")


@dataclass(frozen=True)
class TrainedToxicity:
    classifier: Classifier
    calibration: Calibration
    # The comments that it learned from: comment_id, and test_loss for the test rows.
    known: pa.Table

    def logits(self, texts: pa.ChunkedArray) -> Floats:
        return self.calibration.apply(self.classifier.logits(texts))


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
