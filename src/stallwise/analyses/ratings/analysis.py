"""Fitting one Dirichlet prior for listings and one for shops."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from stallwise.analyses.ratings.posterior import expected_rating
from stallwise.analyses.ratings.priors import empirical_prior, uniform_prior
from stallwise.analyses.ratings.tallies import LEVELS, Tallies, read_tallies
from stallwise.numerics.arrays import Floats
from stallwise.runs.analysis import Analysis, Comparison, Metrics, Model, Plan
from stallwise.runs.evaluation import compare_on_splits
from stallwise.runtime.database import Relation
from stallwise.runtime.errors import TooLittleData, UserError

PRIORS = {"empirical": empirical_prior, "uniform": uniform_prior}
MIN_HIDDEN_VOTES = 30


@dataclass(frozen=True)
class RatingPriors(Model):
    version = 1

    # The pseudo-votes, by level and star.
    priors: Floats
    stars: Floats

    def posterior_votes(self, tallies: Tallies) -> Floats:
        if not np.array_equal(self.stars, tallies.stars):
            raise UserError("The stored ratings model is for another scale. Build without its pin or refit: never.")
        return tallies.votes + self.priors[tallies.levels]


@dataclass(frozen=True)
class Ratings(Analysis[Tallies, Plan, RatingPriors]):
    tallies: Relation
    scale: Relation
    unused: Relation

    name = "ratings"
    model_type = RatingPriors
    methods = tuple(PRIORS)
    baseline = "overall_mean"
    metrics = {"rmse": False}
    setting_names = ("rating_prior",)
    fixed_inputs = ("scale",)

    def read(self) -> Tallies:
        tallies = read_tallies(self.tallies, self.scale)
        if not len(tallies.votes):
            raise TooLittleData(self.unused.fetchall()[0][0] or "there are no ratings")
        return tallies

    def plan(self, rows: Tallies) -> Plan:
        return Plan()

    def candidates(self, rows: Tallies, plan: Plan) -> list[str]:
        return [self.settings["rating_prior"]]

    def compare(self, rows: Tallies, plan: Plan, methods: list[str]) -> Comparison[RatingPriors]:
        def fit(method: str, seen: Tallies) -> RatingPriors | float:
            return _overall_mean(seen) if method == self.baseline else _fit_priors(method, seen)

        return compare_on_splits(rows, methods, self.baseline, fit, _evaluate, partial(_fit_priors, tallies=rows))


def _fit_priors(method: str, tallies: Tallies) -> RatingPriors:
    priors = [PRIORS[method](tallies.votes[tallies.levels == level]) for level in range(len(LEVELS))]
    return RatingPriors(np.array(priors), tallies.stars)


def _overall_mean(tallies: Tallies) -> float:
    votes = tallies.votes[tallies.levels == tallies.levels.min()].sum(axis=0)
    if not votes.any():
        raise TooLittleData("no votes")
    return float(np.average(tallies.stars, weights=votes))


def _evaluate(fit: RatingPriors | float, seen: Tallies, hidden: Tallies) -> Metrics:
    """On listings, or on shops where no listing is rated: a vote that counts for both is scored once."""
    votes = hidden.votes * (hidden.levels == hidden.levels.min())[:, None]
    if votes.sum() < MIN_HIDDEN_VOTES:
        raise TooLittleData("too few held-out votes")
    if isinstance(fit, RatingPriors):
        predictions = expected_rating(fit.posterior_votes(seen), seen.stars)
    else:
        predictions = np.full(len(votes), fit)
    return {"rmse": float(np.sqrt(np.average((seen.stars - predictions[:, None]) ** 2, weights=votes)))}
