"""What the ranker knows of each listing from everyone's histories: popularity, ratings, trends and repeats."""

import numpy as np

from stallwise.analyses.recommendations.histories import Histories
from stallwise.analyses.recommendations.repeats import repeat_statistics
from stallwise.numerics.arrays import Floats, Integers

# A listing's mean rating is shrunk with a prior of this many ratings.
PRIOR_RATINGS = 5
# The half-lives of the two trends, as shares of all events, which suits a busy shop and a quiet one alike.
HALF_LIVES = {"fast": 0.02, "slow": 0.1}

Statistics = dict[str, Floats]


def mean_rating(histories: Histories) -> float:
    """As a share of the scale. 0 without ratings."""
    ratings = histories.rating_share[np.isfinite(histories.rating_share)]
    return float(ratings.mean()) if len(ratings) else 0.0


def listing_statistics(
    histories: Histories, guest_sales: Integers, has_repeats: bool, count_scale: float
) -> Statistics:
    """Only those that the data can give."""
    size = len(guest_sales)

    def total(values: np.ndarray) -> Floats:
        return np.bincount(histories.listing, values, size).astype(float)

    interest = total(histories.weight)
    log_lengths = np.log(np.maximum(np.diff(histories.starts), 1))[histories.user]
    usual_length = log_lengths.mean() if len(log_lengths) else 0
    statistics = {
        "likes": count_scale * total(histories.is_like) + guest_sales,
        "interest": count_scale * interest,
        "user_activity": total(histories.weight * (log_lengths - usual_length)) / (interest + 1),
    }
    if (is_rated := np.isfinite(histories.rating_share)).any():
        lifts = np.nan_to_num(histories.rating_share - mean_rating(histories))
        statistics["rating_lift"] = total(lifts) / (total(is_rated) + PRIOR_RATINGS)
        statistics["rated_share"] = (total(is_rated) + is_rated.mean()) / (total(np.ones(len(lifts))) + 1)
    if histories.day.any():
        _, days, counts = np.unique(histories.day, return_inverse=True, return_counts=True)
        later_share = (1 - np.cumsum(counts) / counts.sum())[days]
        windows = {name: 0.5 ** (later_share / half_life) for name, half_life in HALF_LIVES.items()}
        # What people have lately moved on to, whenever they were last seen.
        windows["latest_visit"] = 0.5 ** np.minimum(histories.visits_ago, 30)
        for name, window in windows.items():
            recent = total(histories.weight * window)
            expected = interest * recent.sum() / max(interest.sum(), 1e-9)
            statistics[f"{name}_trend"] = np.log((recent + 1) / (expected + 1))
            statistics[f"{name}_interest"] = count_scale * recent
    if has_repeats:
        statistics |= repeat_statistics(histories, size)
    return {name: values.astype(np.float32) for name, values in statistics.items()}
