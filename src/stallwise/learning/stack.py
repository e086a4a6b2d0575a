"""A ridge regression on everything, two kinds of trees on the columns and its answers, and their blend.

Each is fitted once for each fold, without that fold. So every known listing has an answer from models that never saw
its target, which serves to weigh the blend, to measure it, and as that listing's result. Any other gets the folds'
mean.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.optimize import nnls

from stallwise.arrays import Floats, Integers, positions
from stallwise.learning import trees
from stallwise.learning.features import Features
from stallwise.modelling.interface import Model
from stallwise.modelling.samples import note_sample
from stallwise.parallel import in_parallel
from stallwise.ridge import ridge_path, solve_ridges

MEMBERS = ("ridge", "lightgbm", "extra_trees")
BLEND = "blend"
# Of the ten folds that the macro fold_of gives, these and above are the test rows.
FIRST_TEST_FOLD = 8
PENALTIES = np.array([0.3, 1.0, 3.0, 10.0, 30.0, 100.0])
# Up to the first size the extra trees are a forest, and then boosted. Above the second there are five folds, not ten,
# and no extra trees: with that many rows neither earns its time.
SMALL_ROWS, MEDIUM_ROWS = 10_000, 60_000
MIN_LABEL_ROWS, PENALTY_ROWS = 10, 30_000


@dataclass(frozen=True)
class HeldOut:
    """Each known listing's answers from the fold that left it out, less the mean target."""

    members: dict[str, Floats]
    columns: Floats
    folds: Integers


def fit_stack(
    encoding: Model, features: Features, targets: Floats, given_folds: Integers, method: str, is_robust: bool
) -> tuple[Model, HeldOut]:
    """`is_robust` caps the pull of far targets on the boosted trees, which suits prices and would bias a
    probability.
    """
    count, is_test = len(targets), given_folds >= FIRST_TEST_FOLD
    folds = np.unique(given_folds if count <= MEDIUM_ROWS else given_folds // 2, return_inverse=True)[1]
    is_seen = folds[:, None] != np.arange(folds.max() + 1)
    # The mean of all targets stands in for an intercept: the folds' own means would reveal the fold left out.
    centred = targets - targets.mean()
    penalty = _best_penalty(features, centred, folds, is_test)
    by_label = features.one_hot.transposed_times
    model: Model = encoding | {
        "mean": targets.mean(),
        "penalty": penalty,
        "ridges": solve_ridges(features.linear(), centred, is_seen, penalty),
        "label_sums": by_label(is_seen * centred[:, None].astype(np.float32)),
        "label_counts": by_label(is_seen.astype(np.float32)),
    }
    columns = _columns(model, features, _ridge_parts(model, features), np.arange(count), folds)
    members = {"ridge": columns[:, -1].astype(float)}
    wanted = [method] if method != BLEND else MEMBERS[: 3 if count <= MEDIUM_ROWS else 2]
    huber = {"objective": "huber", "alpha": 1.5 * np.std(centred - members["ridge"]) + 1e-6} if is_robust else {}
    for member in (member for member in wanted if member != "ridge"):
        model[f"{member}_columns"] = used = _used_columns(member, features, count)
        chosen = columns[:, used]
        if member == "extra_trees" and count <= SMALL_ROWS:
            fitted = _forests(chosen, centred, folds)
        else:
            fitted = _boosters(chosen, centred, folds, _parameters(member, count, huber), features.labels.shape[1])
        members[member] = np.zeros(count)
        for fold, (part, answers) in enumerate(fitted):
            model[f"{member}_{fold}"], members[member][folds == fold] = part, answers

    answers = np.column_stack([members[member] for member in wanted])
    weights = _blend_weights(answers[~is_test], centred[~is_test]) if method == BLEND else np.ones(1)
    model["members"] = pa.table({"member": wanted, "weight": weights})
    model["offset"] = np.mean((centred - answers @ weights)[~is_test])
    return model, HeldOut(members | {method: answers @ weights + model["offset"]}, columns, folds)


def predict_stack(model: Model, features: Features, folds: Integers) -> tuple[Floats, Floats]:
    """The answers, less the mean target, and the trees' columns. A fold of -1 marks a listing that none has seen."""
    parts = _ridge_parts(model, features)

    def in_fold(fold: int) -> tuple[Integers, Floats, Floats]:
        rows = np.flatnonzero((folds == fold) | (folds < 0))
        columns = _columns(model, features, parts, rows, np.full(len(rows), fold))
        answers = np.full(len(rows), model["offset"])
        for member, weight in zip(*model["members"].to_pydict().values(), strict=True):
            if member == "ridge":
                answers += weight * columns[:, -1]
            elif weight and len(rows):
                part, chosen = model[f"{member}_{fold}"], columns[:, model[f"{member}_columns"]]
                answers += weight * (trees.boosted if isinstance(part, str) else trees.forest_mean)(part, chosen)
        return rows, answers, columns

    found = in_parallel(in_fold, range(model["ridges"].shape[1]))
    total, all_columns = np.zeros(len(features)), np.zeros((len(features), found[0][2].shape[1]), np.float32)
    for rows, answers, columns in found:
        total[rows] += answers
        all_columns[rows] += columns
    shares = np.where(folds < 0, len(found), 1)
    return total / shares, all_columns / shares[:, None]


def _best_penalty(features: Features, centred: Floats, folds: Integers, is_test: np.ndarray) -> float:
    """Tried on a quarter of the rows before the test rows. The best penalty hardly moves with the number of rows."""
    before_test = np.flatnonzero(~is_test)
    rows = before_test[:: 1 + len(before_test) // PENALTY_ROWS]
    note_sample("the ridge's penalty is chosen", len(rows), len(before_test), "listings")
    is_tried = folds[rows] % 4 == 0
    answers = ridge_path(features.linear().rows(rows).compacted(), centred[rows], ~is_tried, PENALTIES)
    return float(PENALTIES[np.argmin(np.sum((answers - centred[rows, None])[is_tried] ** 2, axis=0))])


def _ridge_parts(model: Model, features: Features) -> list[Floats]:
    """Each fold's ridge answer from the title, from the description, and in all."""
    title_words, words, title_grams, grams, *others = features.linear().by_block(model["ridges"])
    return [title_words + title_grams, words + grams, title_words + title_grams + words + grams + sum(others)]


def _columns(model: Model, features: Features, parts: list[Floats], rows: Integers, folds: Integers) -> Floats:
    """Label numbers, label means, label counts, the numbers, and the ridge's parts."""
    labels, keys = features.labels[rows], model["labels"]["key"]
    sizes = np.append(model["labels"]["count_all"].to_numpy(), 0)[labels]
    numbers = np.where(sizes >= MIN_LABEL_ROWS, labels - positions(keys.unique(), keys), np.nan)
    sums, counts = (model[name][labels, folds[:, None]] * (labels >= 0) for name in ("label_sums", "label_counts"))
    blocks = [
        numbers,
        sums / (counts + 1),
        counts,
        features.numbers[rows],
        *(part[rows, folds, None] for part in parts),
    ]
    return np.concatenate(blocks, axis=1, dtype=np.float32)


def _used_columns(member: str, features: Features, count: int) -> Integers:
    """On small data the members blend better for seeing different things."""
    labels = features.labels.shape[1]
    width = 3 * labels + features.numbers.shape[1] + 3
    if member == "extra_trees" and count <= SMALL_ROWS:
        return np.arange(labels, width)
    return np.r_[:labels, 3 * labels : width - (member == "lightgbm" and count <= MEDIUM_ROWS)]


def _parameters(member: str, count: int, huber: dict[str, Any]) -> dict[str, Any]:
    size = (
        {"num_leaves": 15, "learning_rate": 0.06} if count <= MEDIUM_ROWS else {"num_leaves": 47, "learning_rate": 0.1}
    )
    common = size | {"metric": "l2", "feature_fraction": 0.5, "min_data_in_leaf": 10, "lambda_l2": 5}
    if member == "extra_trees":
        return common | {
            "extra_trees": True,
            "num_leaves": 31,
            "learning_rate": 0.1,
            "min_data_per_group": 20,
            "min_data_in_leaf": 5,
        }
    return common | huber


def _forests(columns: Floats, centred: Floats, folds: Integers) -> list[tuple[Any, Floats]]:
    def grow(fold: int) -> tuple[pa.Table, Floats]:
        forest = trees.grow_forest(columns[folds != fold], centred[folds != fold], fold)
        return forest, trees.forest_mean(forest, columns[folds == fold])

    return in_parallel(grow, range(folds.max() + 1))


def _boosters(
    columns: Floats, centred: Floats, folds: Integers, parameters: dict[str, Any], label_count: int
) -> list[tuple[Any, Floats]]:
    """The first two folds stop early, and set the rounds of the rest, which gain from a few more as they are
    averaged.
    """

    def fit(fold: int, rounds: int | None = None) -> tuple[str, Floats, int]:
        out = folds == fold
        stop = rounds or (columns[out], centred[out])
        text, best = trees.boost(columns[~out], centred[~out], parameters, label_count, stop)
        return text, trees.boosted(text, columns[out]), best

    trees.lightgbm()
    first = in_parallel(fit, range(2))
    rounds = int(1.25 * np.mean([best for *_, best in first])) + 1
    rest = in_parallel(lambda fold: fit(fold, rounds), range(2, folds.max() + 1))
    return [(text, answers) for text, answers, _ in first + rest]


def _blend_weights(answers: Floats, centred: Floats) -> Floats:
    """Least squares, drawn toward equal weights as far as eighty rows would."""
    count, pull = answers.shape[1], np.sqrt(80 * np.var(centred - answers.mean(axis=1)))
    return nnls(np.vstack([answers, pull * np.eye(count)]), np.append(centred, np.full(count, pull / count)))[0]
