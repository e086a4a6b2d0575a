"""Each comment's probability for each label, and the tables that describe the model."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.toxicity.labelled import ROW_BYTES
from stallwise.analyses.toxicity.model import CURVES, LABELS, LOSSES, ToxicityModel
from stallwise.analyses.toxicity.moderator import Moderator
from stallwise.analyses.toxicity.teacher import TOKENS_PER_MINUTE
from stallwise.runs.scorer import RowScorer, StoredTable, columns

BATCH_ROWS = 100_000


@dataclass(frozen=True)
class CommentScores(RowScorer[ToxicityModel]):
    model_type = ToxicityModel
    id_column, batch_rows = "comment_id", BATCH_ROWS
    schema = columns(string="comment_id label reason", float64="probability", bool="is_flagged")
    setting_names = ("toxicity_teacher_minutes",)

    def task(self, model: ToxicityModel) -> Moderator:
        tokens = self.settings["toxicity_teacher_minutes"] * TOKENS_PER_MINUTE
        return Moderator.of(model, self.context.vectors, tokens)

    def scores_rows_apart(self, model: ToxicityModel) -> bool:
        """A pretrained model saves its outputs itself, and a teacher chooses among all the comments."""
        return not model.pretrained

    def results(self, model: ToxicityModel) -> Iterable[pa.Table]:
        if self.scores_rows_apart(model):
            return super().results(model)
        self.context.memory.require("Scoring comments with a pretrained model", self.rows, ROW_BYTES)
        moderator, comments = self.task(model), self.hashed_rows.order("comment_id").to_arrow_table()
        scores = self.with_hashes(moderator(comments), comments)
        assert moderator.reader
        moderator.reader.forget_others()
        return [scores]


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
