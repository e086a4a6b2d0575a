"""Each comment's probability for each label, and the tables that describe the model."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from scipy.special import expit

from stallwise.analyses.toxicity.bert import Bert
from stallwise.analyses.toxicity.model import CURVES, LABELS, LOSSES, ToxicityModel, TrainedToxicity
from stallwise.numerics.arrays import Floats
from stallwise.runs.scorer import Scorer, StoredTable, columns
from stallwise.runtime.database import Relation
from stallwise.text.language import may_be_english
from stallwise.text.pretrained import cached_vectors

BATCH_ROWS = 100_000


@dataclass(frozen=True)
class ScoreComments:
    """The batch task."""

    trained: TrainedToxicity
    labels: pa.Table

    def __call__(self, batch: pa.Table) -> pa.Table:
        return _by_label(batch, self.labels, expit(self.trained.logits(batch)))


@dataclass(frozen=True)
class CommentScores(Scorer[ToxicityModel]):
    comments: Relation

    model_type = ToxicityModel
    schema = columns(string="comment_id label reason", float64="probability", bool="is_flagged")

    def results(self, model: ToxicityModel) -> Iterable[pa.Table]:
        if model.trained:
            task = ScoreComments(model.trained, model.labels)
            return self.context.engine.map(task, self.batches(self.comments, BATCH_ROWS))
        bert, comments = Bert(str(model.pretrained)), self.comments.order("comment_id").to_arrow_table()
        if not len(comments):
            return []
        texts, compute = comments["text"].to_pylist(), partial(english_probabilities, bert)
        found = cached_vectors(self.context.vectors, bert.key, texts, compute, "Scoring comments")
        return [by_pretrained_label(comments, model.labels, bert, found)]


def english_probabilities(bert: Bert, texts: list[str]) -> Floats:
    """For each of the pretrained model's labels. NaN for a text in another language."""
    found, english = np.full((len(texts), len(bert.labels)), np.nan), np.flatnonzero(may_be_english(texts))
    if len(english):
        found[english] = bert.probabilities([texts[row] for row in english])
    return found


def by_pretrained_label(comments: pa.Table, labels: pa.Table, bert: Bert, probabilities: Floats) -> pa.Table:
    wanted = [bert.labels.index(label) for label in labels["label"].to_pylist()]
    return _by_label(comments, labels, probabilities[:, wanted])


def _by_label(comments: pa.Table, labels: pa.Table, probabilities: Floats) -> pa.Table:
    """One row for each comment and label."""
    row, label = np.indices(probabilities.shape).reshape(2, -1)
    values = probabilities.ravel().astype(float)
    reasons = pa.array([None, "the pretrained model knows English only"])
    return pa.table(
        {
            "comment_id": comments["comment_id"].take(row),
            "label": labels["label"].take(label),
            "probability": pa.array(values, from_pandas=True),
            "is_flagged": values >= labels["threshold"].to_numpy()[label],
            "reason": reasons.take(np.isnan(values).astype(np.int8)),
        }
    )


class LabelSummaries(StoredTable[ToxicityModel]):
    model_type = ToxicityModel
    schema = LABELS
    field_name = "labels"


class PrecisionRecallCurves(StoredTable[ToxicityModel]):
    model_type = ToxicityModel
    schema = CURVES
    field_name = "curves"


class TrainingLosses(StoredTable[ToxicityModel]):
    model_type = ToxicityModel
    schema = LOSSES
    field_name = "losses"
