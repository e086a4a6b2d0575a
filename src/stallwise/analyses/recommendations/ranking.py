"""The ranker: a conditional logit over all of a user's candidates, and LightGBM's trees over the best of them.

The logit needs few trials, and starts from weights that serve with none. The trees start from the logit.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from stallwise.analyses.recommendations.logit import PRIOR_WEIGHTS, Choices
from stallwise.numerics.arrays import SEED, Booleans, Floats, Integers, group_maxima, places_in_groups
from stallwise.numerics.quick_scorer import QuickScorer
from stallwise.numerics.top_k import group_top_k, ndcg
from stallwise.runs.evidence import STANDARD_ERRORS, Gain
from stallwise.runtime.openmp import lightgbm

# The trees learn from this many of the logit's best.
SHORTLIST = 50
# The trees start from this share of the logit's utility, which leaves them room to sharpen it where it is right.
LOGIT_SHARE = 0.5
MIN_BOOSTED_TRIALS, CHECKED_SHARE, RECHECKED_SHARE = 500, 0.1, 0.3
# Random thresholds keep the trees from fitting the noise of a few thousand trials, so that the rounds matter little.
ROUNDS = 100
BOOSTING = {
    **{"objective": "lambdarank", "lambdarank_truncation_level": 20, "metric": "none", "extra_trees": True},
    **{"learning_rate": 0.1, "num_leaves": 20, "min_data_in_leaf": 200, "feature_fraction": 0.5, "max_bin": 63},
    "use_missing": False,
    **{"lambda_l2": 30, "seed": SEED, "deterministic": True, "force_col_wise": True, "verbose": -1},
}


@dataclass(frozen=True)
class Ranker:
    weights: dict[str, float] = field(default_factory=lambda: PRIOR_WEIGHTS)
    # LightGBM's text, if trees help. Their columns are the weights' features in alphabetical order, and the utility.
    trees: str | None = None

    def rank(self, features: Mapping[str, Floats], users: Integers, shortlist: int) -> tuple[Integers, Floats]:
        """The places of each user's shortlisted candidates, and their utilities."""
        best, utilities = self._shortlist(features, users, shortlist)
        if self.trees and len(best):
            columns = self._columns(features, best, utilities)
            utilities = LOGIT_SHARE * utilities + self._scorer(columns)
        return best, utilities

    def _shortlist(self, features: Mapping[str, Floats], users: Integers, size: int) -> tuple[Integers, Floats]:
        """Each user's best has a utility of zero."""
        utilities = np.zeros(len(users), np.float32)
        for name in sorted(self.weights.keys() & features.keys()):
            utilities += np.float32(self.weights[name]) * features[name]
        best = group_top_k(utilities, users, size)
        return best, utilities[best] - group_maxima(utilities, users, users.max(initial=-1) + 1)[users[best]]

    def _columns(self, features: Mapping[str, Floats], best: Integers, utilities: Floats) -> Floats:
        absent = np.zeros(len(best), np.float32)
        return np.array(
            [*(features[name][best] if name in features else absent for name in sorted(self.weights)), utilities]
        ).T

    @cached_property
    def _scorer(self) -> QuickScorer:
        return QuickScorer(self.trees or "")

    def boosted(self, choices: Choices, must_gain: bool) -> Self:
        """With trees, unless some trials set aside show them to be worse, or fail to show a gain that is required."""
        if choices.trial_count < MIN_BOOSTED_TRIALS:
            return self
        boosted, gain = self._tried(choices, choices.trial >= (1 - CHECKED_SHARE) * choices.trial_count)
        if gain.estimate > (1 if must_gain else -1) * STANDARD_ERRORS * gain.standard_error:
            return boosted
        if must_gain:
            return self
        # Trees nearly always help, so a loss on so few trials is often chance. Others must bear it out.
        _, second_gain = self._tried(choices, choices.trial < RECHECKED_SHARE * choices.trial_count)
        return boosted if second_gain.estimate > 0 else self

    def _tried(self, choices: Choices, is_checked: Booleans) -> tuple[Self, Gain]:
        """With trees that have learned from the other trials, and their gain on these."""
        best, utilities = self._shortlist(choices.features, choices.trial, SHORTLIST)
        is_taught = ~is_checked[best] & np.isin(choices.trial[best], choices.trial[best][choices.is_hit[best]])
        best, utilities = best[is_taught], utilities[is_taught]
        rows = lightgbm().Dataset(
            self._columns(choices.features, best, utilities),
            choices.is_hit[best],
            group=np.unique(choices.trial[best], return_counts=True)[1],
            init_score=LOGIT_SHARE * utilities,
        )
        boosted = replace(self, trees=lightgbm().train(BOOSTING, rows, ROUNDS).model_to_string())
        checked = choices[is_checked]
        return boosted, Gain.paired(boosted._ndcg(checked) - self._ndcg(checked), 0)

    def _ndcg(self, choices: Choices) -> Floats:
        best, utilities = self.rank(choices.features, choices.trial, SHORTLIST)
        best = best[group_top_k(utilities, choices.trial[best], SHORTLIST)]
        is_hit = np.zeros((choices.trial_count, SHORTLIST), bool)
        is_hit[choices.trial[best], places_in_groups(choices.trial[best])] = choices.is_hit[best]
        return ndcg(is_hit, np.bincount(choices.trial[choices.is_hit]))
