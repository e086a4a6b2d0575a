"""From a method's log odds to probabilities and a threshold for each label, and how good they are."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from stallwise.numerics.arrays import Floats
from stallwise.runs.analysis import Metrics
from stallwise.runs.evidence import Gain

# A label with fewer toxic examples than this among some rows is not measured on them, and gets the threshold 0.5.
MIN_POSITIVES = 3
USEFUL_AUC = 0.65
THRESHOLDS = np.linspace(0.02, 0.98, 49)


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a slope and an intercept on each label's log odds."""

    slopes: Floats
    intercepts: Floats

    def apply(self, logits: Floats) -> Floats:
        return self.slopes * logits + self.intercepts


def fit_calibration(logits: Floats, labels: Floats, offsets: Floats | float = 0.0) -> Calibration:
    """Regularised toward only adding each label's offset to its log odds."""

    def fit(scored: Floats, actual: Floats) -> Floats:
        def loss(line: Floats) -> float:
            log_loss = np.logaddexp(0, (1 - 2 * actual) * (line[0] * scored + line[1])).sum()
            return log_loss + 5 * (line[0] - 1) ** 2 + line[1] ** 2 / 2

        return minimize(loss, [1.0, 0.0], bounds=[(0.1, 5), (None, None)]).x

    slopes, intercepts = np.array([fit(*pair) for pair in known_pairs(logits + offsets, labels)]).T
    return Calibration(slopes, intercepts + slopes * offsets)


def known_pairs(scores: Floats, labels: Floats) -> list[tuple[Floats, Floats]]:
    return [
        (scored[~np.isnan(actual)].astype(float), actual[~np.isnan(actual)])
        for scored, actual in zip(scores.T, labels.T, strict=True)
    ]


def precision_and_recall(probabilities: Floats, actual: Floats) -> tuple[Floats, Floats]:
    """At each of THRESHOLDS. Precision is NaN where nothing is flagged."""
    is_flagged = probabilities[:, None] >= THRESHOLDS
    hits, flagged = actual @ is_flagged, is_flagged.sum(axis=0)
    return hits / np.where(flagged, flagged, np.nan), hits / max(actual.sum(), 1)


def best_thresholds(probabilities: Floats, labels: Floats) -> Floats:
    """Those with the best mean of the toxic and the harmless comments' F1; among equals, the nearest to 0.5.

    The counts are those that the calibrated probabilities lead one to expect, which vary far less than the real ones.
    """
    found = []
    for scored, actual in known_pairs(probabilities, labels):
        is_flagged = scored[:, None] >= THRESHOLDS
        toxic_f1 = 2 * scored @ is_flagged / (is_flagged.sum(axis=0) + scored.sum() + 1e-9)
        harmless_f1 = 2 * (1 - scored) @ ~is_flagged / (np.sum(~is_flagged, axis=0) + np.sum(1 - scored) + 1e-9)
        scores = (toxic_f1 + harmless_f1) * (actual.sum() >= MIN_POSITIVES)
        found.append(THRESHOLDS[np.argmax(scores - 1e-6 * np.abs(THRESHOLDS - 0.5))])
    return np.array(found)


def label_metrics(scores: Floats, labels: Floats) -> Floats:
    """Each label's AUC and average precision, or NaN."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    return np.array(
        [
            [roc_auc_score(actual, scored), average_precision_score(actual, scored)]
            if min(actual.sum(), (1 - actual).sum()) >= MIN_POSITIVES
            else [np.nan, np.nan]
            for scored, actual in known_pairs(scores, labels)
        ]
    )


def mean_metrics(scores: Floats, labels: Floats) -> Metrics:
    found = label_metrics(scores, labels)
    if np.isnan(found).all():
        return {}
    return dict(zip(("mean_auc", "mean_average_precision"), np.nanmean(found, axis=0), strict=True))


def gain_on_chance(scores: Floats, labels: Floats) -> Gain | None:
    """The mean AUC above a half, with the Mann-Whitney standard error. The labels are taken as wholly dependent."""
    auc = label_metrics(scores, labels)[:, 0]
    if np.isnan(auc).all():
        return None
    toxic, harmless = ((labels == value).sum(axis=0)[~np.isnan(auc)] for value in (1, 0))
    standard_errors = np.sqrt((toxic + harmless + 1) / (12 * toxic * harmless))
    return Gain(float(np.nanmean(auc)) - 0.5, float(standard_errors.mean()), USEFUL_AUC - 0.5)


def log_losses(logits: Floats, labels: Floats) -> Floats:
    """Each comment's, as a mean over all labels, of which an unknown one adds nothing."""
    return np.where(np.isnan(labels), 0, np.logaddexp(0, (1 - 2 * np.nan_to_num(labels)) * logits)).mean(axis=1)
