"""Fitting a prior for listings and one for shops, and scoring with them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats
from stallwise.errors import TooLittleData, UserError
from stallwise.modelling.evaluation import Method, MethodChoice
from stallwise.modelling.interface import SEED, Metrics, Model
from stallwise.modelling.scoring import Scorer, Scoring, columns
from stallwise.ratings.posterior import expected_rating, rating_quantile
from stallwise.ratings.priors import empirical_prior, uniform_prior
from stallwise.ratings.tallies import LEVELS, Tallies, read_tallies

ADJUSTED_QUANTILE = 0.05
MIN_HIDDEN_VOTES = 30


def _fit_priors(learn: Callable[[Floats], Floats], tallies: Tallies) -> Model:
    priors = [learn(tallies.votes[tallies.levels == level]) for level in range(len(LEVELS))]
    return {"priors": np.array(priors), "stars": tallies.stars}


def _posterior_mean(model: Model, tallies: Tallies) -> Floats:
    return expected_rating(tallies.votes + model["priors"][tallies.levels], tallies.stars)


def _fit_overall_mean(tallies: Tallies) -> Model:
    votes = tallies.votes[tallies.levels == tallies.levels.min()].sum(axis=0)
    if not votes.any():
        raise TooLittleData("no votes")
    return {"mean": np.average(tallies.stars, weights=votes)}


class Ratings(MethodChoice[Tallies, Floats]):
    """Its inputs are int_rating_tallies, rating_scale and int_unused_ratings."""

    name = "ratings"
    baseline = "overall_mean"
    metrics = {"rmse": False}
    methods = {
        "empirical": Method(partial(_fit_priors, empirical_prior), _posterior_mean),
        "uniform": Method(partial(_fit_priors, uniform_prior), _posterior_mean),
        baseline: Method(_fit_overall_mean, lambda model, rows: np.full(len(rows.votes), model["mean"])),
    }
    setting_names = ("rating_prior",)

    def candidates(self) -> list[str]:
        return [self.settings["rating_prior"]]

    def read(self) -> Tallies:
        tallies = read_tallies(*self.inputs[:2])
        if not len(tallies.votes):
            raise TooLittleData(self.inputs[2].fetchall()[0][0] or "there are no ratings")
        return tallies

    def evaluate(self, predict: Callable[[Tallies], Floats], seen: Tallies, hidden: Tallies) -> Metrics:
        """On listings, or on shops where no listing is rated: a vote that counts for both is scored once."""
        votes = hidden.votes * (hidden.levels == hidden.levels.min())[:, None]
        if votes.sum() < MIN_HIDDEN_VOTES:
            raise TooLittleData("too few held-out votes")
        return {"rmse": float(np.sqrt(np.average((seen.stars - predict(seen)[:, None]) ** 2, weights=votes)))}


def adjusted_ratings(model: Model, tallies: Tallies, interval_level: float) -> Iterator[pa.Table]:
    if not np.array_equal(model["stars"], tallies.stars):
        raise UserError(
            "The stored ratings model is for another scale. Build with refit: on_change, and without its pin."
        )
    alphas = tallies.votes + model["priors"][tallies.levels]
    # Most listings share their tally with many others.
    hashes = alphas.view(np.uint64) ^ (alphas.view(np.uint64) >> np.uint64(32))
    keys = hashes @ (2 * np.random.default_rng(SEED).integers(2**63, size=alphas.shape[1], dtype=np.uint64) + 1)
    _, first, row = np.unique(keys, return_index=True, return_inverse=True)
    tail = (1 - interval_level) / 2
    quantiles = {"adjusted_rating": ADJUSTED_QUANTILE, "rating_low": tail, "rating_high": 1 - tail}
    found = {name: rating_quantile(alphas[first], tallies.stars, share)[row] for name, share in quantiles.items()}
    counts = tallies.votes.sum(axis=1)
    yield pa.table(
        {
            "level": pa.array(LEVELS).take(tallies.levels),
            "rated_id": tallies.ids,
            "rating_count": counts,
            "mean_rating": tallies.votes @ tallies.stars / counts,
            "expected_rating": _posterior_mean(model, tallies),
            "posterior_votes": pa.FixedSizeListArray.from_arrays(alphas.ravel(), len(tallies.stars)),
        }
        | found
    )


def _adjusted_ratings(scoring: Scoring) -> Iterator[pa.Table]:
    return adjusted_ratings(scoring.model, read_tallies(*scoring.inputs), scoring.settings["interval_level"])


_RATINGS = "mean_rating expected_rating adjusted_rating rating_low rating_high"
ADJUSTED = Scorer(
    columns(string="level rated_id", int64="rating_count", float64=_RATINGS).append(
        pa.field("posterior_votes", pa.list_(pa.float64()))
    ),
    _adjusted_ratings,
    ("interval_level",),
)
