"""Comparing the toxicity models on held-out comments, calibrating the chosen one, and fitting it on all."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa

from stallwise.analyses.toxicity import calibration
from stallwise.analyses.toxicity.bert import Bert
from stallwise.analyses.toxicity.classifier import MIXES
from stallwise.analyses.toxicity.held_out import HeldOutFit, finish
from stallwise.analyses.toxicity.identities import Identities
from stallwise.analyses.toxicity.labelled import Labelled, read_labelled
from stallwise.analyses.toxicity.model import CURVES, LABELS, LOSSES, Pretrained, ToxicityModel
from stallwise.analyses.toxicity.plan import MAX_LSTM_COMMENTS, ToxicityPlan
from stallwise.analyses.toxicity.training import Training
from stallwise.numerics.arrays import Floats, dense_rows, positions
from stallwise.runs.analysis import Analysis, Comparison
from stallwise.runtime.code_version import HAS_GENSIM, NO_GENSIM
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData, UserError
from stallwise.text.encoder import Encoder, encoder_for
from stallwise.text.tokens import tokenize

PRETRAINED = "pretrained"
MIN_EXAMPLES, MAX_GATE_ROWS = 10, 100_000
# Above this validation AUC the linear model leaves the LSTM nothing to add.
NEARLY_PERFECT = 0.999


@dataclass(frozen=True)
class Toxicity(Analysis[Labelled, ToxicityPlan, ToxicityModel]):
    labelled: Relation
    has_comments: Relation
    identity_terms: Relation

    name = "toxicity"
    model_type = ToxicityModel
    methods = (*MIXES, PRETRAINED)
    baseline = "label_rate"
    metrics = {"mean_auc": True, "mean_average_precision": True}
    # The loss is 1 - AUC, and few validation comments are toxic.
    margin = 0.25
    predicts = True
    path_settings = ("toxicity_model", "word_vectors_path", "text_encoder")
    setting_names = ("toxicity_labels", "toxicity_teacher", "toxicity_teacher_minutes", *path_settings)
    fixed_inputs = ("identity_terms",)

    def read(self) -> Labelled:
        if not self.has_comments.fetchall()[0][0]:
            raise TooLittleData("there are no comments")
        # A downloaded model learns from none of them.
        labelled = self.labelled.limit(0) if self.pinned_method == PRETRAINED else self.labelled
        rows = read_labelled(self.context, labelled, self.settings["toxicity_labels"])
        has_examples = np.minimum((rows.labels == 0).sum(axis=0), (rows.labels == 1).sum(axis=0)) >= MIN_EXAMPLES
        if not has_examples.any() and self.pinned_method != PRETRAINED:
            raise TooLittleData(
                f"no label of toxicity_labels has {MIN_EXAMPLES} toxic and {MIN_EXAMPLES} harmless comments. "
                f"To score English comments with a downloaded model, set toxicity_method: {PRETRAINED}"
            )
        return rows

    def plan(self, rows: Labelled) -> ToxicityPlan:
        return ToxicityPlan.for_size(len(rows.comments))

    def candidates(self, rows: Labelled, plan: ToxicityPlan) -> list[str]:
        if len(rows.comments) > MAX_LSTM_COMMENTS:
            self.context.notes.add("the LSTM is not tried on so many comments unless toxicity_method is blend")
        methods = ["blend", "lstm", "linear"] if plan.tries_lstm and HAS_GENSIM else ["linear"]
        return methods[:1] if self.settings["toxicity_teacher"] else methods

    def compare(self, rows: Labelled, plan: ToxicityPlan, methods: list[str]) -> Comparison[ToxicityModel]:
        if methods == [PRETRAINED]:
            return Comparison(lambda _: self._pretrained(), is_learned=False)
        if "lstm" in MIXES[methods[0]] and not HAS_GENSIM:
            raise UserError(f"toxicity_method is {methods[0]}, but {NO_GENSIM}. Use linear, or Python 3.13.")
        train, validation, test = rows.rows_of("train"), rows.rows_of("validation"), rows.rows_of("test")
        if not min(map(len, (train, validation, test))):
            raise TooLittleData("the comments are too alike to hold some out")
        held_out = np.r_[validation, test]
        texts, labels = rows.comments["text"], rows.labels
        encoder, identities = self._encoder(texts), self._identities()
        training = Training(rows, encoder, self.settings["word_vectors_path"], plan, self.context.notes)
        # By method, for the validation and the test rows.
        logits: dict[str, Floats] = {}

        def loss(method: str) -> float:
            return 1 - calibration.mean_metrics(logits[method][validation], labels[validation]).get("mean_auc", 1)

        for member in MIXES[methods[0]]:
            training.fit(member, train, validation)
            logits[member] = np.zeros(labels.shape)
            logits[member][held_out] = training.logits(member, held_out)
            if len(methods) > 1 and loss(member) < 1 - NEARLY_PERFECT:
                break
        if len(logits) > 1:
            logits["blend"] = np.sum([weight * logits[member] for member, weight in MIXES["blend"].items()], axis=0)

        @cache
        def finished(method: str) -> HeldOutFit:
            return finish(self.context, rows, plan, identities, encoder, training.classifier(method), logits[method])

        tested = {self.baseline: np.zeros(labels[test].shape)} | {name: logits[name][test] for name in logits}
        if self.settings["toxicity_teacher"]:
            tested |= {"without_teacher": tested[methods[0]], methods[0]: finished(methods[0]).test_logits}
        return Comparison(
            lambda method: _final_model(rows, training, finished(method).model),
            {method: loss(method) for method in logits},
            {name: found for name in tested if (found := calibration.mean_metrics(tested[name], labels[test]))},
            lambda method: calibration.gain_on_chance(
                np.vstack([logits[method][validation], tested[method]]), labels[held_out]
            ),
        )

    def loss_differences(self, rows: Labelled, in_use: ToxicityModel, refit: ToxicityModel) -> Floats | None:
        earlier, later = in_use.cross_fitted, refit.cross_fitted
        if not (in_use.trained and earlier and later) or in_use.labels["label"].to_pylist() != rows.names:
            return None
        is_new = positions(rows.comments["comment_id"], earlier.comments["comment_id"]) < 0
        new = np.flatnonzero(is_new & rows.is_representative)[:MAX_GATE_ROWS]
        if not len(new):
            return None
        # Like with like: on each side, the linear model of one fold.
        design = in_use.trained.classifier.vectorizer.design(tokenize(rows.comments["text"].take(new)))
        earlier_logits = earlier.calibration.apply(earlier.first_fold.logits(design))
        losses = calibration.log_losses(dense_rows(later.comments["logits"])[new], rows.labels[new])
        return losses - calibration.log_losses(earlier_logits, rows.labels[new])

    def _encoder(self, texts: pa.ChunkedArray) -> Encoder | None:
        encoder = encoder_for(self.settings["text_encoder"], texts, self.context.notes.provisional)
        if isinstance(encoder, str):
            self.context.notes.add(f"the encoder is not used, as {encoder}")
            return None
        return encoder

    def _identities(self) -> Identities:
        return Identities(self.identity_terms.order("term").to_arrow_table())

    def _pretrained(self) -> ToxicityModel:
        name = self.settings["toxicity_model"]
        bert = Bert(name)
        wanted = [label for label in self.settings["toxicity_labels"] if label in bert.labels]
        if not wanted:
            raise UserError(f"{name} knows none of toxicity_labels. Its labels are: {', '.join(bert.labels)}.")
        self.context.notes.add(f"scored by {name}, which was not trained on these comments")
        labels = pa.Table.from_pylist([{"label": label, "threshold": 0.5} for label in wanted], LABELS)
        empty = CURVES.empty_table(), LOSSES.empty_table()
        return ToxicityModel(labels, *empty, self._identities(), pretrained=Pretrained(name, bert.languages()))


def _final_model(rows: Labelled, training: Training, held_out: ToxicityModel) -> ToxicityModel:
    """The held-out fit, with its classifier fitted again on all the comments."""
    assert held_out.trained
    method = held_out.trained.classifier.method
    for member in MIXES[method]:
        training.fit(member, np.arange(len(rows.labels)))
    return replace(
        held_out,
        losses=pa.Table.from_pylist(training.losses, LOSSES),
        trained=replace(held_out.trained, classifier=training.classifier(method)),
        cross_fitted=training.cross_fitted,
    )
