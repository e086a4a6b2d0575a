"""Fitting a prior for listings and one for shops, and scoring with them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import Analysis, Method, Metrics, Model
from stallwise.ratings.posterior import expected_rating, rating_quantile
from stallwise.ratings.priors import empirical_prior, uniform_prior
from stallwise.ratings.tallies import LEVELS, Tallies, read_tallies
from stallwise.warehouse import Relation, Settings

ADJUSTED_QUANTILE = 0.05
MIN_HIDDEN_VOTES = 30

SCHEMA = pa.schema(
    {"level": pa.string(), "rated_id": pa.string()}
    | dict.fromkeys(["expected_rating", "adjusted_rating", "rating_low", "rating_high"], pa.float64())
)


def _fit_priors(learn: Callable[[Floats], Floats], tallies: Tallies) -> Model:
    return {"priors": np.array([learn(tallies.votes[tallies.levels == level]) for level in range(len(LEVELS))])}


def _posterior_mean(model: Model, tallies: Tallies) -> Floats:
    return expected_rating(tallies.votes + model["priors"][tallies.levels], tallies.stars)


def _fit_overall_mean(tallies: Tallies) -> Model:
    votes = tallies.votes[tallies.levels == tallies.levels.min()].sum(axis=0)
    if not votes.any():
        raise TooLittleData("no votes")
    return {"mean": np.average(tallies.stars, weights=votes)}


class Ratings(Analysis[Tallies, Floats]):
    name = "ratings"
    baseline = "overall_mean"

    def __init__(self, tallies: Relation, scale: Relation, checked: Relation, settings: Settings) -> None:
        self._tallies, self._scale, self._prior = tallies, scale, settings["rating_prior"]
        self._checked = checked
        self.metrics = {"rmse": False}
        self.methods = {
            "empirical": Method(partial(_fit_priors, empirical_prior), _posterior_mean),
            "uniform": Method(partial(_fit_priors, uniform_prior), _posterior_mean),
            self.baseline: Method(_fit_overall_mean, lambda model, rows: np.full(len(rows.votes), model["mean"])),
        }

    def candidates(self) -> list[str]:
        return [self._prior] if self._prior else super().candidates()

    def read(self) -> Tallies:
        tallies = read_tallies(self._tallies, self._scale)
        if not len(tallies.votes):
            [(left_out,)] = self._checked.aggregate("min(left_out)").fetchall()
            raise TooLittleData(left_out or "there are no ratings")
        return tallies

    def evaluate(self, predict: Callable[[Tallies], Floats], seen: Tallies, hidden: Tallies) -> Metrics:
        """On listings, or on shops where no listing is rated: a vote that counts for both is scored once."""
        votes = hidden.votes * (hidden.levels == hidden.levels.min())[:, None]
        if votes.sum() < MIN_HIDDEN_VOTES:
            raise TooLittleData("too few held-out votes")
        return {"rmse": float(np.sqrt(np.average((seen.stars - predict(seen)[:, None]) ** 2, weights=votes)))}


def adjusted_ratings(model: Model, tallies: Tallies, interval_level: float) -> Iterator[pa.Table]:
    # Most listings share their tally with many others.
    alphas, row = np.unique(tallies.votes + model["priors"][tallies.levels], axis=0, return_inverse=True)
    tail = (1 - interval_level) / 2
    quantiles = {"adjusted_rating": ADJUSTED_QUANTILE, "rating_low": tail, "rating_high": 1 - tail}
    yield pa.table(
        {
            "level": pa.array(LEVELS).take(tallies.levels),
            "rated_id": tallies.ids,
            "expected_rating": _posterior_mean(model, tallies),
        }
        | {name: rating_quantile(alphas, tallies.stars, share)[row] for name, share in quantiles.items()}
    )
