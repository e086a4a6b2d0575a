"""The stored toxicity model: a trained classifier, a pretrained one, or the first with the second as its teacher."""

from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.toxicity.bert import Bert, BertReader
from stallwise.analyses.toxicity.calibration import Calibration
from stallwise.analyses.toxicity.classifier import Classifier
from stallwise.analyses.toxicity.cross_fitting import CrossFitted
from stallwise.analyses.toxicity.identities import Identities
from stallwise.analyses.toxicity.second_opinion import SecondOpinion
from stallwise.analyses.toxicity.teacher import Teacher
from stallwise.runs.analysis import Model
from stallwise.runs.scorer import columns
from stallwise.text.pretrained import VectorStore

LABELS = columns(string="label", int64="toxic_count", float64="threshold auc average_precision")
CURVES = columns(string="label", float64="threshold precision recall")
LOSSES = columns(int32="epoch", float64="training_loss validation_loss")


@dataclass(frozen=True)
class Pretrained:
    name: str
    # As Bert.languages gives them.
    languages: list[str]

    def reader(self, has_states: bool, store: VectorStore | None, purpose: str = "toxicity") -> BertReader:
        return BertReader(Bert(self.name), self.languages, has_states, store, purpose)


@dataclass(frozen=True)
class TrainedToxicity:
    classifier: Classifier
    calibration: Calibration
    # It has at most one of these.
    teacher: Teacher | None
    second_opinion: SecondOpinion | None


@dataclass(frozen=True)
class ToxicityModel(Model):
    version = 3

    # In the schemas above.
    labels: pa.Table
    curves: pa.Table
    losses: pa.Table
    identities: Identities
    # A trained model has both of these.
    trained: TrainedToxicity | None = None
    cross_fitted: CrossFitted | None = None
    pretrained: Pretrained | None = None
