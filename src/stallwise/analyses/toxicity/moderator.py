"""From comments to their probabilities and flags. Builds, their test rows and the market share it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.special import expit, logit

from stallwise.analyses.toxicity.bert import BertReader
from stallwise.analyses.toxicity.model import ToxicityModel
from stallwise.numerics.arrays import Floats
from stallwise.text.pretrained import VectorStore

# The share of a teacher's tokens that is kept for reading comments again without their identity words.
REREADING_SHARE = 0.2


@dataclass(frozen=True)
class Moderator:
    """Without a reader, it is a batch task."""

    model: ToxicityModel
    reader: BertReader | None
    # What a teacher may read in one call.
    tokens: float = np.inf

    @classmethod
    def of(cls, model: ToxicityModel, store: VectorStore | None = None, tokens: float = np.inf) -> Self:
        return cls(model, model.pretrained.reader(bool(model.trained), store) if model.pretrained else None, tokens)

    def __call__(self, comments: pa.Table) -> pa.Table:
        """One row for each comment and label."""
        labels, probabilities = self.model.labels, expit(self.logits(comments)).ravel()
        row, label = np.indices((len(comments), len(labels))).reshape(2, -1)
        languages = ", ".join(self.reader.languages if self.reader else [])
        reason = f"the pretrained model knows {'English' if languages == 'en' else languages} only"
        return pa.table(
            {
                "comment_id": comments["comment_id"].take(row),
                "label": labels["label"].take(label),
                "probability": pa.array(probabilities, from_pandas=True),
                "is_flagged": probabilities >= labels["threshold"].to_numpy()[label],
                "reason": pa.array([None, reason]).take(np.isnan(probabilities).astype(np.int8)),
            }
        )

    def logits(self, comments: pa.Table) -> Floats:
        """A comment that the model learned from has its log odds from the cross-fitting, unless its text changed."""
        texts, cross_fitted = comments["text"], self.model.cross_fitted
        if not cross_fitted:
            return self.finished(texts, self._own_logits(texts))
        logits = cross_fitted.logits(comments)
        is_new = np.isnan(logits[:, 0])
        if is_new.any():
            new = texts.filter(is_new)
            logits[is_new] = self._taught(new, self._own_logits(new), 1 - REREADING_SHARE)
        return self._fair(texts, logits)

    def finished(self, texts: pa.ChunkedArray, own_logits: Floats) -> Floats:
        return self._fair(texts, self._taught(texts, own_logits, 1 - REREADING_SHARE))

    def _own_logits(self, texts: pa.ChunkedArray) -> Floats:
        if trained := self.model.trained:
            return trained.calibration.apply(trained.classifier.logits(texts))
        assert self.reader
        wanted = [self.reader.bert.labels.index(label) for label in self.model.labels["label"].to_pylist()]
        return self.reader.outputs(texts.to_pylist())[:, wanted].astype(float)

    def _taught(self, texts: pa.ChunkedArray, logits: Floats, token_share: float) -> Floats:
        teacher = self.model.trained.teacher if self.model.trained else None
        return (
            teacher.revised(self.reader, texts, logits, token_share * self.tokens)
            if teacher and self.reader
            else logits
        )

    def _fair(self, texts: pa.ChunkedArray, logits: Floats) -> Floats:
        return self.model.identities.fair_logits(texts, logits, self._thresholds, self._hostility)

    def _hostility(self, remainders: pa.ChunkedArray) -> Floats:
        logits = self._taught(remainders, self._own_logits(remainders), REREADING_SHARE)
        # A word or two may be left, in no language that the pretrained model knows. They are not shown to be hostile.
        leads, trained = np.nan_to_num((logits - self._thresholds).max(axis=1), nan=-1), self.model.trained
        return trained.second_opinion.added_to(leads, remainders) if trained and trained.second_opinion else leads

    @property
    def _thresholds(self) -> Floats:
        return logit(self.model.labels["threshold"].to_numpy())
