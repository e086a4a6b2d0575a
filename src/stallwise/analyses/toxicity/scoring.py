"""Each comment's probability for each label, and the tables that describe the model."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from stallwise.analyses.toxicity.labelled import ROW_BYTES
from stallwise.analyses.toxicity.model import CURVES, LABELS, LOSSES, ToxicityModel
from stallwise.analyses.toxicity.moderator import Moderator
from stallwise.analyses.toxicity.teacher import TOKENS_PER_MINUTE
from stallwise.runs.scorer import Scorer, StoredTable, columns
from stallwise.runtime.database import Relation

BATCH_ROWS = 100_000


@dataclass(frozen=True)
class CommentScores(Scorer[ToxicityModel]):
    comments: Relation

    model_type = ToxicityModel
    schema = columns(string="comment_id label reason", float64="probability", bool="is_flagged")
    setting_names = ("toxicity_teacher_minutes",)

    def results(self, model: ToxicityModel) -> Iterable[pa.Table]:
        tokens = self.settings["toxicity_teacher_minutes"] * TOKENS_PER_MINUTE
        moderator = Moderator.of(model, self.context.vectors, tokens)
        if not moderator.reader:
            return self.context.engine.map(moderator, self.batches(self.comments, BATCH_ROWS))
        # The pretrained model saves its outputs as it goes, and a teacher chooses among all the comments.
        self.context.memory.require("Scoring comments with a pretrained model", self.comments, ROW_BYTES)
        scores = moderator(self.comments.order("comment_id").to_arrow_table())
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
