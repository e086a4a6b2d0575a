"""What the ranker knows of each candidate, by name. Each is scaled so that a linear model can use it."""

import numpy as np

from stallwise.analyses.recommendations.candidates import Candidates, Features
from stallwise.analyses.recommendations.own_features import own_features
from stallwise.analyses.recommendations.profiles import Profiles
from stallwise.numerics.arrays import (
    Floats,
    Integers,
    group_maxima,
    places_in_groups,
    row_of_entry,
    slices,
    unit_rows,
    with_data,
)
from stallwise.numerics.top_k import largest_in_rows

# The spectrum's first vectors alone give a user's broad taste.
COARSE_SHARE = 4
# Of a longer history, only those that say most are looked at one by one.
LINKED_LISTINGS = 300
# Of a table of users by listings that stays in the processor's cache.
LOOKUP_CELLS = 2**18
UNKNOWN_AGE_DAYS = 150


def candidate_features(profiles: Profiles, candidates: Candidates, signals: list[str], days: Floats) -> Features:
    """`days` are those on which each user's list is made."""
    features = _source_features(profiles, candidates) | _listing_features(profiles, candidates, days)
    features |= own_features(profiles, candidates)
    optional = {"embedding": _embedding_features, "links": _link_features, "content": _content_features}
    for signal, features_of in optional.items():
        if signal in signals:
            features |= features_of(profiles, candidates)
    return {name: values.astype(np.float32, copy=False) for name, values in features.items()}


def _relative(scores: Floats, users: Integers, user_count: int) -> Floats:
    """As a share of the user's best."""
    return scores / np.maximum(group_maxima(scores, users, user_count), 1e-12)[users]


def _source_features(profiles: Profiles, candidates: Candidates) -> Features:
    features, totals = {}, np.maximum(profiles.taste.getnnz(1), 1)
    for source, scores in candidates.scores.items():
        features[f"{source}_score"] = np.sqrt(scores)
        features[f"{source}_mean"] = np.sqrt(scores / np.sqrt(totals)[candidates.user])
        features[f"{source}_relative"] = np.log(np.maximum(_relative(scores, candidates.user, len(profiles)), 0.03))
    return features | {f"{source}_rank": ranks**-0.5 for source, ranks in candidates.ranks.items()}


def _link_features(profiles: Profiles, candidates: Candidates) -> Features:
    """Whether a candidate's score comes from one of the user's listings or from many."""
    links = profiles.catalog.strongest_links
    if links is None:
        return {}
    taste, count = largest_in_rows(profiles.taste, LINKED_LISTINGS), len(candidates.user)
    # By candidate, after one place for the links that lead to none.
    strongest, counts = np.zeros(count + 1, np.float32), np.zeros(count + 1, np.float32)
    for users in slices(len(profiles), max(LOOKUP_CELLS // links.shape[1], 16)):
        first, last = np.searchsorted(candidates.user, [users.start, users.stop])
        numbers = np.zeros((users.stop - users.start, links.shape[1]), np.int32)
        numbers[candidates.user[first:last] - users.start, candidates.listing[first:last]] = np.arange(first, last) + 1
        starts = taste.indptr[users.start : users.stop + 1]
        own = links[taste.indices[starts[0] : starts[-1]]]
        offsets = np.repeat(np.arange(len(numbers)) * links.shape[1], np.diff(own.indptr[starts - starts[0]]))
        reached = numbers.take(offsets + own.indices)
        np.maximum.at(strongest, reached, own.data)
        counts[first + 1 : last + 1] = np.bincount(reached, minlength=last + 1)[first + 1 :]
    return {
        "links_strongest": np.sqrt(strongest[1:]),
        "links_count": np.log1p(counts[1:]),
        "links_share": np.sqrt(counts[1:] / np.maximum(taste.getnnz(1), 1)[candidates.user]),
    }


def _embedding_features(profiles: Profiles, candidates: Candidates) -> Features:
    """Each autoencoder's reconstruction. The graph's is of likes that are divided by the root of their degree."""
    features, catalog = {}, profiles.catalog

    def roots(listings: Integers) -> Floats:
        return np.sqrt(catalog.statistics["interest"][listings] + 1)

    for name, vectors in catalog.embeddings.items():
        is_graph = name == "graph"
        weights = {name: profiles.taste}
        if profiles.histories.day.any():
            weights[f"{name}_recent"] = profiles.recent
        if "rating_lift" in catalog.statistics:
            weights[f"{name}_rated"] = profiles.matrix(profiles.rating_lifts)
        tastes = {
            key: (with_data(each, each.data / roots(each.indices)) if is_graph else each) @ vectors
            for key, each in weights.items()
        }
        if is_graph:
            tastes[f"{name}_coarse"] = tastes[name] * (np.arange(vectors.shape[1]) < vectors.shape[1] / COARSE_SHARE)
        products = _products(np.stack([unit_rows(each) for each in tastes.values()], 2), vectors, candidates)
        lengths = catalog.traits.lengths[name][candidates.listing]
        for key, scores in zip(tastes, products.T, strict=True):
            features[f"embedding_{key}_cosine"] = scores / lengths
            if not key.endswith("rated"):
                rebuilt = np.maximum(scores * (roots(candidates.listing) if is_graph else 1), 0)
                features[f"embedding_{key}_relative"] = np.log(
                    _relative(rebuilt, candidates.user, len(profiles)) + 0.05
                )
    return features


def _products(tastes: Floats, vectors: Floats, candidates: Candidates) -> Floats:
    """Each candidate's vector times each of its user's `tastes`, which are users by dimensions by kinds."""
    places = places_in_groups(candidates.user)
    listings = np.zeros((len(tastes), places.max(initial=0) + 1), np.int64)
    listings[candidates.user, places] = candidates.listing
    # A few users at a time, whose candidates' vectors stay in the processor's cache.
    products = [vectors[listings[users]] @ tastes[users] for users in slices(len(tastes), 8)]
    return np.concatenate(products)[candidates.user, places]


def _listing_features(profiles: Profiles, candidates: Candidates, days: Floats) -> Features:
    catalog, user, listing = profiles.catalog, candidates.user, candidates.listing
    traits, taste = catalog.traits, profiles.taste

    def usual(values: Floats) -> Floats:
        """For each candidate, the weighted mean of the known values of its user's listings, or NaN."""
        own, owner = values[taste.indices], row_of_entry(taste)
        sums, weights = (
            np.bincount(owner, taste.data * each, len(profiles)) for each in (np.nan_to_num(own), np.isfinite(own))
        )
        return (sums / np.where(weights > 0, weights, np.nan))[user]

    features = {name: values[listing] for name, values in traits.features.items()}
    popularity, length = features["interest"], np.log1p(taste.getnnz(1))[user] - 2.5
    popularity_above = np.nan_to_num(popularity - usual(traits.features["interest"]))
    features |= {
        "history_length": length,
        "popularity_by_length": popularity * length,
        "popularity_above_usual": popularity_above,
        "popularity_distance": np.abs(popularity_above),
        "activity_by_length": features["user_activity"] * length,
    }
    if profiles.histories.day.any():
        features["absence"] = np.log1p(profiles.absences)[user]
        if traits.listed_days is not None:
            ages = np.nan_to_num(days[user] - traits.listed_days[listing], nan=UNKNOWN_AGE_DAYS)
            features["age"] = np.log1p(np.maximum(ages, 0))
    if traits.log_prices is not None:
        price_above = np.clip(np.nan_to_num(traits.log_prices[listing] - usual(traits.log_prices)), -3, 3)
        features |= {"price_above_usual": price_above, "price_distance": np.abs(price_above)}
    return features


def _content_features(profiles: Profiles, candidates: Candidates) -> Features:
    content = profiles.catalog.content
    affinities = content.affinities(profiles.terms, candidates.user, candidates.listing) if content.kinds else {}
    return {f"content_{kind}": np.sqrt(values) for kind, values in affinities.items()}
