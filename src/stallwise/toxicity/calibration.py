"""From a method's log odds to probabilities and a threshold for each label, and how good they are."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from stallwise.arrays import Floats
from stallwise.modelling.interface import Metrics

# A label with fewer toxic examples than this among some rows is not measured on them, and gets the threshold 0.5.
MIN_POSITIVES = 3
THRESHOLDS = np.linspace(0.02, 0.98, 49)


def fit_calibration(logits: Floats, labels: Floats) -> Floats:
    """Each label's slope and shift (Platt), drawn toward leaving its log odds as they are."""

    def fit(given: Floats, wanted: Floats) -> Floats:
        def loss(line: Floats) -> float:
            misfit = np.logaddexp(0, (1 - 2 * wanted) * (line[0] * given + line[1])).sum()
            return misfit + 5 * (line[0] - 1) ** 2 + line[1] ** 2 / 2

        return minimize(loss, [1.0, 0.0], bounds=[(0.1, 5), (None, None)]).x

    return np.array([fit(*pair) for pair in known_pairs(logits, labels)]).T


def calibrated(logits: Floats, line: Floats) -> Floats:
    return expit(line[0] * logits + line[1])


def known_pairs(scores: Floats, labels: Floats) -> list[tuple[Floats, Floats]]:
    return [
        (given[~np.isnan(wanted)].astype(float), wanted[~np.isnan(wanted)])
        for given, wanted in zip(scores.T, labels.T, strict=True)
    ]


def precision_and_recall(probabilities: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """At each of THRESHOLDS. Precision is NaN where nothing is flagged."""
    is_flagged = probabilities[:, None] >= THRESHOLDS
    hits, flagged = wanted @ is_flagged, is_flagged.sum(axis=0)
    return hits / np.where(flagged, flagged, np.nan), hits / max(wanted.sum(), 1)


def best_thresholds(probabilities: Floats, labels: Floats) -> Floats:
    """Those with the best F1; among equals, the nearest to 0.5."""
    found = []
    for given, wanted in known_pairs(probabilities, labels):
        precision, recall = precision_and_recall(given, wanted)
        f1 = np.nan_to_num(2 * precision * recall / np.maximum(precision + recall, 1e-9)) * (
            wanted.sum() >= MIN_POSITIVES
        )
        found.append(THRESHOLDS[np.argmax(f1 - 1e-6 * np.abs(THRESHOLDS - 0.5))])
    return np.array(found)


def label_metrics(scores: Floats, labels: Floats) -> Floats:
    """Each label's AUC and average precision, or NaN."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    return np.array(
        [
            [roc_auc_score(wanted, given), average_precision_score(wanted, given)]
            if min(wanted.sum(), (1 - wanted).sum()) >= MIN_POSITIVES
            else [np.nan, np.nan]
            for given, wanted in known_pairs(scores, labels)
        ]
    )


def mean_metrics(scores: Floats, labels: Floats) -> Metrics:
    found = label_metrics(scores, labels)
    if np.isnan(found).all():
        return {}
    return dict(zip(("mean_auc", "mean_average_precision"), np.nanmean(found, axis=0), strict=True))


def log_losses(logits: Floats, labels: Floats) -> Floats:
    """Each comment's, as a mean over all labels, of which an unknown one adds nothing."""
    return np.where(np.isnan(labels), 0, np.logaddexp(0, (1 - 2 * np.nan_to_num(labels)) * logits)).mean(axis=1)
