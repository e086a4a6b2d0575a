"""The chosen method, fitted without the held-out comments: calibrated, taught, and measured as it will score."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from stallwise.analyses.toxicity import calibration
from stallwise.analyses.toxicity.bert import Bert
from stallwise.analyses.toxicity.classifier import Classifier
from stallwise.analyses.toxicity.identities import Identities
from stallwise.analyses.toxicity.labelled import Labelled
from stallwise.analyses.toxicity.model import CURVES, LABELS, LOSSES, Pretrained, ToxicityModel, TrainedToxicity
from stallwise.analyses.toxicity.moderator import Moderator
from stallwise.analyses.toxicity.plan import ToxicityPlan
from stallwise.analyses.toxicity.second_opinion import fit_second_opinion
from stallwise.analyses.toxicity.teacher import TOKENS_PER_MINUTE, fit_teacher
from stallwise.numerics.arrays import Floats
from stallwise.runs.context import Context
from stallwise.text.encoder import Encoder

# Of the tokens that a teacher reads in a fit, the share for the test comments.
TEST_SHARE = 0.25


@dataclass(frozen=True)
class HeldOutFit:
    model: ToxicityModel
    test_logits: Floats


def finish(
    context: Context,
    rows: Labelled,
    plan: ToxicityPlan,
    identities: Identities,
    encoder: Encoder | None,
    classifier: Classifier,
    raw: Floats,
) -> HeldOutFit:
    """`raw` has the classifier's log odds for the validation and the test rows."""
    settings, texts, labels = context.settings, rows.comments["text"], rows.labels
    train, validation, test = rows.rows_of("train"), rows.rows_of("validation"), rows.rows_of("test")
    platt = calibration.fit_calibration(raw[validation], labels[validation], rows.offsets)
    logits, tokens = platt.apply(raw), settings["toxicity_teacher_minutes"] * TOKENS_PER_MINUTE
    pretrained = reader = teacher = second_opinion = None
    if settings["toxicity_teacher"]:
        name, learning_tokens = settings["toxicity_model"], (1 - TEST_SHARE) * tokens
        pretrained = Pretrained(name, Bert(name).languages())
        reader = pretrained.reader(True, context.vectors, "teaching")
        teacher = fit_teacher(reader, texts, labels, logits, train, validation, learning_tokens)
        if teacher:
            context.notes.add(f"helped by {name}")
            logits[validation] = teacher.revised(
                reader, texts.take(validation), logits[validation], learning_tokens / 3
            )
        else:
            context.notes.add(f"{name} is no help: too few comments are in its languages and toxicity_teacher_minutes")
    if encoder and not teacher:
        second_opinion = fit_second_opinion(encoder, identities, texts.take(train), labels[train], plan.probe_texts)

    model = ToxicityModel(
        labels=pa.table({"threshold": calibration.best_thresholds(expit(logits[validation]), labels[validation])}),
        curves=CURVES.empty_table(),
        losses=LOSSES.empty_table(),
        identities=identities,
        trained=TrainedToxicity(classifier, platt, teacher, second_opinion),
        pretrained=pretrained if teacher else None,
    )
    test_logits = Moderator(model, reader, TEST_SHARE * tokens).finished(texts.take(test), logits[test])
    if reader:
        reader.forget_others()
    return HeldOutFit(_described(model, rows, expit(test_logits), labels[test]), test_logits)


def _described(model: ToxicityModel, rows: Labelled, probabilities: Floats, labels: Floats) -> ToxicityModel:
    by_label = calibration.label_metrics(probabilities, labels).T
    auc, precision = (pa.array(values, from_pandas=True) for values in by_label)
    summaries = [rows.names, np.sum(rows.labels == 1, axis=0), model.labels["threshold"], auc, precision]
    thresholds = calibration.THRESHOLDS
    curves = pa.concat_tables(
        pa.table([[name] * len(thresholds), thresholds, *calibration.precision_and_recall(*pair)], CURVES.names)
        for name, pair in zip(rows.names, calibration.known_pairs(probabilities, labels), strict=True)
    )
    curves = curves.filter(pc.is_finite(curves["precision"]))
    return replace(model, labels=pa.table(summaries, LABELS.names), curves=curves)
