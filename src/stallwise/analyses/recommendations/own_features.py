"""The ranker's features of a user's own dealings with a candidate: having viewed it, or bought it before."""

import numpy as np

from stallwise.analyses.recommendations.candidates import Candidates, Features
from stallwise.analyses.recommendations.profiles import Profiles
from stallwise.analyses.recommendations.repeats import PRIOR_CHANCES, PRIOR_GAPS, BoughtPairs
from stallwise.numerics.arrays import Floats, values_at


def own_features(profiles: Profiles, candidates: Candidates) -> Features:
    features: Features = {}
    if profiles.viewed.nnz:
        viewed = values_at(profiles.viewed, candidates.user, candidates.listing)
        features |= {"was_viewed": np.sign(viewed), "view_weight": np.sqrt(viewed)}
    if profiles.catalog.has_repeats:
        features |= _repeat_features(profiles, candidates)
    return features


def _repeat_features(profiles: Profiles, candidates: Candidates) -> Features:
    rows, statistics, pairs = profiles.histories, profiles.catalog.statistics, BoughtPairs.of(profiles.histories)
    repeats, chances = pairs.count - 1, pairs.chances(rows)
    listing_rates = statistics["repeat_rate"][pairs.listing]

    def by_user(values: np.ndarray) -> Floats:
        return np.bincount(pairs.user, values, len(profiles)).astype(float)

    # The user's repeats against those that their listings' rates would lead one to expect.
    prior = PRIOR_CHANCES * profiles.catalog.traits.mean_repeat_rate
    habit = np.log((by_user(repeats) + prior + 0.1) / (by_user(chances * listing_rates) + prior + 0.1))
    log_gaps = (pairs.log_gap_sums(rows) + PRIOR_GAPS * statistics["log_gap"][pairs.listing]) / (repeats + PRIOR_GAPS)
    days_since = rows.day[rows.last_row[pairs.last_row]] - rows.day[pairs.last_row] + profiles.absences[pairs.user]
    due = np.log(np.maximum(days_since, 1)) - log_gaps
    of_pairs = {
        "is_repeat": np.ones(len(repeats)),
        "own_count": np.log(pairs.count),
        "own_rate": np.log((repeats + 3 * listing_rates + 1e-3) / (chances + 3)),
        "own_listing_rate": np.log(listing_rates + 1e-3),
        "own_habit": habit[pairs.user],
        "own_visits_ago": np.log1p(rows.visits_ago[pairs.last_row]),
        "own_due": due,
        "own_due_distance": np.abs(due),
    }
    numbers = np.zeros(len(rows.day))
    numbers[pairs.last_row] = np.arange(len(repeats)) + 1
    pair = values_at(profiles.matrix(numbers), candidates.user, candidates.listing).astype(int)
    features = {name: np.append(0, values)[pair] for name, values in of_pairs.items()}
    features["own_taste"] = values_at(profiles.taste, candidates.user, candidates.listing)
    return features | {"habit": habit[candidates.user]}
