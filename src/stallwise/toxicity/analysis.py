"""Toxicity as an analysis."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stallwise.arrays import Floats, positions
from stallwise.code_version import HAS_GENSIM, NO_GENSIM
from stallwise.engines.batches import map_batches
from stallwise.engines.memory import require_memory
from stallwise.errors import TooLittleData, UserError
from stallwise.modelling.interface import Analysis, Model, Trained
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.text.language import may_be_english
from stallwise.text.pretrained import cached_vectors
from stallwise.text.tokens import MAX_CHARACTERS
from stallwise.toxicity import calibration
from stallwise.toxicity.bert import Bert
from stallwise.toxicity.trained import MIXES, Training, logits_of

PRETRAINED = "pretrained"
MIN_EXAMPLES, BATCH_ROWS = 10, 100_000
# The labelled comments with which `auto` tries the LSTM. With more, it would take four fifths of a long build.
LSTM_ROWS = range(1000, 50_001)
ROW_BYTES = f"1000 + 18 * least(strlen(text), {MAX_CHARACTERS})"
# Above this validation AUC the linear model leaves the LSTM nothing to add.
NEARLY_PERFECT = 0.999
# Few validation comments are toxic, so a member must leave this much less of the AUC's error to displace the blend.
CLEAR_WIN = 0.75

_LABELS = columns(string="label", int64="toxic_count", float64="threshold auc average_precision")
_CURVES = columns(string="label", float64="threshold precision recall")
_LOSSES = columns(int32="epoch", float64="training_loss validation_loss")


@dataclass(frozen=True)
class Labelled:
    comments: pa.Table
    names: list[str]
    # Comments by labels, with NaN where one is unknown.
    labels: Floats


class Toxicity(Analysis[Labelled]):
    """Its inputs are int_labelled_comments and int_has_comments."""

    name = "toxicity"
    baseline = "label_rate"
    methods = (*MIXES, PRETRAINED)
    metrics = {"mean_auc": True, "mean_average_precision": True}
    setting_names = ("toxicity_method", "toxicity_labels", "toxicity_model", "word_vectors_path")

    def read(self) -> Labelled:
        if not self.inputs[1].fetchall()[0][0]:
            raise TooLittleData("there are no comments")
        require_memory("Fitting toxicity", self.inputs[0], ROW_BYTES)
        comments = self.inputs[0].order("comment_id").to_arrow_table()
        given = {
            name: pc.map_lookup(comments["labels"], name, "first").cast(pa.float64()).to_numpy()
            for name in dict.fromkeys(label.lower() for label in self.settings["toxicity_labels"])
        }
        names = [name for name, values in given.items() if np.isfinite(values).any()]
        labels = np.array([given[name] for name in names]).reshape(len(names), len(comments)).T
        has_examples = np.minimum((labels == 0).sum(axis=0), (labels == 1).sum(axis=0)) >= MIN_EXAMPLES
        if not has_examples.any() and self.settings["toxicity_method"] != PRETRAINED:
            raise TooLittleData(
                f"no label of toxicity_labels has {MIN_EXAMPLES} toxic and {MIN_EXAMPLES} harmless comments. "
                f"To score English comments with a downloaded model, set toxicity_method: {PRETRAINED}"
            )
        return Labelled(comments, names, labels)

    def train(self, rows: Labelled, pinned: str | None) -> Trained:
        if pinned == PRETRAINED:
            return self._pretrained()
        if pinned and "lstm" in MIXES[pinned] and not HAS_GENSIM:
            raise UserError(f"toxicity_method is {pinned}, but {NO_GENSIM}. Use linear, or Python 3.13.")
        train, validation, test = (
            np.flatnonzero(rows.comments["split"].to_numpy() == split) for split in ("train", "validation", "test")
        )
        if not min(map(len, (train, validation, test))):
            raise TooLittleData("the comments are too alike to hold some out")
        training, labels = Training(rows.comments["text"], rows.labels, self.settings["word_vectors_path"]), rows.labels
        logits: dict[str, Floats] = {}

        def error(method: str) -> float:
            return 1 - calibration.mean_metrics(logits[method][validation], labels[validation]).get("mean_auc", 1)

        for member in MIXES[pinned or "blend"]:
            if (
                member == "lstm"
                and not pinned
                and (not HAS_GENSIM or len(labels) not in LSTM_ROWS or error("linear") < 1 - NEARLY_PERFECT)
            ):
                break
            training.fit(member, train, validation)
            logits[member] = np.zeros(labels.shape)
            logits[member][np.r_[validation, test]] = training.logits(member, np.r_[validation, test])
        if len(logits) > 1:
            logits["blend"] = np.sum([weight * logits[member] for member, weight in MIXES["blend"].items()], axis=0)
        chosen = pinned or min(reversed(logits), key=lambda name: error(name) * (CLEAR_WIN if name == "blend" else 1))

        line = calibration.fit_calibration(logits[chosen][validation], labels[validation])
        probabilities = calibration.calibrated(logits[chosen], line)
        thresholds = calibration.best_thresholds(probabilities[validation], labels[validation])
        tested = {self.baseline: np.zeros(labels.shape)} | logits
        metrics = {
            name: found for name in tested if (found := calibration.mean_metrics(tested[name][test], labels[test]))
        }
        for member in MIXES[chosen]:
            training.fit(member, np.arange(len(labels)))
        losses = np.full(len(labels), np.nan)
        losses[test] = calibration.log_losses(line[0] * logits[chosen][test] + line[1], labels[test])
        model = (
            training.model
            | _describe(rows, thresholds, probabilities[test], labels[test])
            | {
                "method": chosen,
                "calibration": line,
                "losses": pa.Table.from_pylist(training.losses, _LOSSES),
                "known": pa.table({"comment_id": rows.comments["comment_id"], "test_loss": losses}),
            }
        )
        if not pinned and len(labels) >= LSTM_ROWS.stop:
            model["note"] = "the LSTM is not tried on so many comments unless toxicity_method is blend"
        return Trained(chosen, model, metrics)

    def extra_losses(self, rows: Labelled, in_use: Model, refit: Model) -> Floats | None:
        if PRETRAINED in (in_use["method"], refit["method"]) or in_use["labels"]["label"].to_pylist() != rows.names:
            return None
        losses = refit["known"]["test_loss"].to_numpy()
        is_new = positions(rows.comments["comment_id"], in_use["known"]["comment_id"]) < 0
        new = np.flatnonzero(is_new & np.isfinite(losses))[:BATCH_ROWS]
        if not len(new):
            return None
        slopes, shifts = in_use["calibration"]
        earlier = slopes * logits_of(in_use, rows.comments["text"].take(new)) + shifts
        return losses[new] - calibration.log_losses(earlier, rows.labels[new])

    def _pretrained(self) -> Trained:
        name = self.settings["toxicity_model"]
        known = Bert(name).labels
        labels = [label.lower() for label in self.settings["toxicity_labels"] if label.lower() in known]
        if not labels:
            raise UserError(f"{name} knows none of toxicity_labels. Its labels are: {', '.join(known)}.")
        model = {
            "method": PRETRAINED,
            "name": name,
            "note": f"scored by {name}, which was not trained on these comments",
            "labels": pa.Table.from_pylist([{"label": label, "threshold": 0.5} for label in labels], _LABELS),
        }
        return Trained(PRETRAINED, model | {"curves": _CURVES.empty_table(), "losses": _LOSSES.empty_table()}, {})


def _describe(rows: Labelled, thresholds: Floats, probabilities: Floats, labels: Floats) -> Model:
    auc, precision = (
        pa.array(values, from_pandas=True) for values in calibration.label_metrics(probabilities, labels).T
    )
    curves = [
        [[name] * len(calibration.THRESHOLDS), calibration.THRESHOLDS, *calibration.precision_and_recall(*pair)]
        for name, pair in zip(rows.names, calibration.known_pairs(probabilities, labels), strict=True)
    ]
    table = pa.concat_tables(pa.table(curve, _CURVES.names) for curve in curves)
    return {
        "labels": pa.table([rows.names, (rows.labels == 1).sum(axis=0), thresholds, auc, precision], _LABELS.names),
        "curves": table.filter(pc.is_finite(table["precision"])),
    }


def _scores(scoring: Scoring) -> Iterable[pa.Table]:
    model = scoring.model
    if model["method"] != PRETRAINED:
        return map_batches(_trained_scores, model, scoring.batches(BATCH_ROWS))
    bert, comments = Bert(model["name"]), scoring.inputs[0].order("comment_id").to_arrow_table()

    def compute(texts: list[str]) -> Floats:
        found, is_english = np.full((len(texts), len(bert.labels)), np.nan), may_be_english(texts)
        if is_english.any():
            found[is_english] = bert.probabilities(
                [text for text, is_so in zip(texts, is_english, strict=True) if is_so]
            )
        return found

    if not len(comments):
        return []
    found = cached_vectors(scoring.session, bert.key, comments["text"].to_pylist(), compute, "Scoring comments")
    return [
        _long(model, comments, found[:, [bert.labels.index(label) for label in model["labels"]["label"].to_pylist()]])
    ]


def _trained_scores(model: Model) -> Callable[[pa.Table], pa.Table]:
    line = model["calibration"]
    return lambda batch: _long(model, batch, calibration.calibrated(logits_of(model, batch["text"]), line))


def _long(model: Model, comments: pa.Table, probabilities: Floats) -> pa.Table:
    row, label = np.indices(probabilities.shape).reshape(2, -1)
    values = probabilities.ravel().astype(float)
    return pa.table(
        {
            "comment_id": comments["comment_id"].take(row),
            "label": model["labels"]["label"].take(label),
            "probability": pa.array(values, from_pandas=True),
            "is_flagged": values >= model["labels"]["threshold"].to_numpy()[label],
            "reason": pa.array([None, "the pretrained model knows English only"]).take(
                np.isnan(values).astype(np.int8)
            ),
        }
    )


SCORES = Scorer(columns(string="comment_id label reason", float64="probability", bool="is_flagged"), _scores)
LABELS = Scorer(_LABELS, lambda scoring: [scoring.model["labels"]])
CURVES = Scorer(_CURVES, lambda scoring: [scoring.model["curves"]])
LOSSES = Scorer(_LOSSES, lambda scoring: [scoring.model["losses"]])
