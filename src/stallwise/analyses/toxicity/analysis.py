"""Comparing the toxicity models on held-out comments, calibrating the chosen one, and fitting it on all."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from stallwise.analyses.toxicity import calibration
from stallwise.analyses.toxicity.bert import Bert
from stallwise.analyses.toxicity.classifier import MIXES
from stallwise.analyses.toxicity.model import CURVES, LABELS, LOSSES, ToxicityModel, TrainedToxicity
from stallwise.analyses.toxicity.plan import MAX_LSTM_COMMENTS, ToxicityPlan
from stallwise.analyses.toxicity.training import Training
from stallwise.numerics.arrays import Floats, Integers, dense_rows, positions
from stallwise.runs.analysis import Analysis, Comparison, Split
from stallwise.runtime.code_version import HAS_GENSIM, NO_GENSIM
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData, UserError
from stallwise.text.tokens import MAX_CHARACTERS, tokenize

PRETRAINED = "pretrained"
MIN_EXAMPLES, MAX_GATE_ROWS = 10, 100_000
ROW_BYTES = f"1000 + 18 * least(strlen(text), {MAX_CHARACTERS})"
# Above this validation AUC the linear model leaves the LSTM nothing to add.
NEARLY_PERFECT = 0.999


@dataclass(frozen=True)
class Labelled:
    comments: pa.Table
    names: list[str]
    # Comments by labels, with NaN where one is unknown.
    labels: Floats

    def rows_of(self, split: Split) -> Integers:
        return np.flatnonzero(self.comments["split"].to_numpy() == split)


@dataclass(frozen=True)
class Toxicity(Analysis[Labelled, ToxicityPlan, ToxicityModel]):
    labelled: Relation
    has_comments: Relation

    name = "toxicity"
    model_type = ToxicityModel
    methods = (*MIXES, PRETRAINED)
    baseline = "label_rate"
    metrics = {"mean_auc": True, "mean_average_precision": True}
    # The loss is 1 - AUC, and few validation comments are toxic.
    margin = 0.25
    predicts = True
    setting_names = ("toxicity_labels", "toxicity_model", "word_vectors_path")
    path_settings = ("toxicity_model", "word_vectors_path")

    def read(self) -> Labelled:
        if not self.has_comments.fetchall()[0][0]:
            raise TooLittleData("there are no comments")
        self.context.memory.require("Fitting toxicity", self.labelled, ROW_BYTES)
        comments = self.labelled.order("comment_id").to_arrow_table()
        given = {
            name: pc.map_lookup(comments["labels"], name, "first").cast(pa.float64()).to_numpy()
            for name in self.settings["toxicity_labels"]
        }
        names = [name for name, values in given.items() if np.isfinite(values).any()]
        labels = np.array([given[name] for name in names]).reshape(len(names), len(comments)).T
        has_examples = np.minimum((labels == 0).sum(axis=0), (labels == 1).sum(axis=0)) >= MIN_EXAMPLES
        if not has_examples.any() and self.pinned_method != PRETRAINED:
            raise TooLittleData(
                f"no label of toxicity_labels has {MIN_EXAMPLES} toxic and {MIN_EXAMPLES} harmless comments. "
                f"To score English comments with a downloaded model, set toxicity_method: {PRETRAINED}"
            )
        return Labelled(comments, names, labels)

    def plan(self, rows: Labelled) -> ToxicityPlan:
        return ToxicityPlan.for_size(len(rows.comments))

    def candidates(self, rows: Labelled, plan: ToxicityPlan) -> list[str]:
        if len(rows.comments) > MAX_LSTM_COMMENTS:
            self.context.notes.add("the LSTM is not tried on so many comments unless toxicity_method is blend")
        return ["blend", "lstm", "linear"] if plan.tries_lstm and HAS_GENSIM else ["linear"]

    def compare(self, rows: Labelled, plan: ToxicityPlan, methods: list[str]) -> Comparison[ToxicityModel]:
        if methods == [PRETRAINED]:
            return Comparison(lambda _: self._pretrained(), is_learned=False)
        if "lstm" in MIXES[methods[0]] and not HAS_GENSIM:
            raise UserError(f"toxicity_method is {methods[0]}, but {NO_GENSIM}. Use linear, or Python 3.13.")
        train, validation, test = rows.rows_of("train"), rows.rows_of("validation"), rows.rows_of("test")
        if not min(map(len, (train, validation, test))):
            raise TooLittleData("the comments are too alike to hold some out")
        held_out = np.r_[validation, test]
        labels, vectors_path = rows.labels, self.settings["word_vectors_path"]
        training = Training(rows.comments["text"], labels, vectors_path, plan, self.context.notes)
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
        tested = {self.baseline: np.zeros(labels.shape)} | logits
        return Comparison(
            partial(_final_model, rows, training, logits),
            {method: loss(method) for method in logits},
            {name: found for name in tested if (found := calibration.mean_metrics(tested[name][test], labels[test]))},
            lambda method: calibration.gain_on_chance(logits[method][held_out], labels[held_out]),
        )

    def loss_differences(self, rows: Labelled, in_use: ToxicityModel, refit: ToxicityModel) -> Floats | None:
        if not (in_use.trained and refit.trained) or in_use.labels["label"].to_pylist() != rows.names:
            return None
        earlier, later = in_use.trained.cross_fitted, refit.trained.cross_fitted
        new = np.flatnonzero(positions(rows.comments["comment_id"], earlier.comments["comment_id"]) < 0)[:MAX_GATE_ROWS]
        if not len(new):
            return None
        # Like with like: on each side, the linear model of one fold.
        design = in_use.trained.classifier.vectorizer.design(tokenize(rows.comments["text"].take(new)))
        earlier_logits = earlier.calibration.apply(earlier.first_fold.logits(design))
        losses = calibration.log_losses(dense_rows(later.comments["logits"])[new], rows.labels[new])
        return losses - calibration.log_losses(earlier_logits, rows.labels[new])

    def _pretrained(self) -> ToxicityModel:
        name = self.settings["toxicity_model"]
        known = Bert(name).labels
        labels = [{"label": label, "threshold": 0.5} for label in self.settings["toxicity_labels"] if label in known]
        if not labels:
            raise UserError(f"{name} knows none of toxicity_labels. Its labels are: {', '.join(known)}.")
        self.context.notes.add(f"scored by {name}, which was not trained on these comments")
        labels_table = pa.Table.from_pylist(labels, LABELS)
        return ToxicityModel(labels_table, CURVES.empty_table(), LOSSES.empty_table(), pretrained=name)


def _final_model(rows: Labelled, training: Training, held_out: dict[str, Floats], method: str) -> ToxicityModel:
    """Calibrated and described by the held-out fit's log odds, and then fitted on all the comments."""
    validation, test, labels = rows.rows_of("validation"), rows.rows_of("test"), rows.labels
    platt = calibration.fit_calibration(held_out[method][validation], labels[validation])
    logits = platt.apply(held_out[method])
    thresholds = calibration.best_thresholds(expit(logits[validation]), labels[validation])
    for member in MIXES[method]:
        training.fit(member, np.arange(len(labels)))
    by_label = calibration.label_metrics(expit(logits[test]), labels[test]).T
    auc, precision = (pa.array(values, from_pandas=True) for values in by_label)
    return ToxicityModel(
        labels=pa.table([rows.names, (labels == 1).sum(axis=0), thresholds, auc, precision], LABELS.names),
        curves=_curves(rows.names, expit(logits[test]), labels[test]),
        losses=pa.Table.from_pylist(training.losses, LOSSES),
        trained=TrainedToxicity(training.classifier(method), platt, training.cross_fitted(rows.comments)),
    )


def _curves(names: list[str], probabilities: Floats, labels: Floats) -> pa.Table:
    thresholds = calibration.THRESHOLDS
    table = pa.concat_tables(
        pa.table([[name] * len(thresholds), thresholds, *calibration.precision_and_recall(*pair)], CURVES.names)
        for name, pair in zip(names, calibration.known_pairs(probabilities, labels), strict=True)
    )
    return table.filter(pc.is_finite(table["precision"]))
