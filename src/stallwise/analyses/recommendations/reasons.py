"""Why each entry is in a list: the source that speaks most for it, and the row of the user's history behind that."""

import numpy as np

from stallwise.analyses.recommendations.candidates import Candidates
from stallwise.analyses.recommendations.entries import Entries, Source
from stallwise.analyses.recommendations.profiles import RECENT_DECAY, Profiles
from stallwise.numerics.arrays import Floats, Integers, group_maxima, spans, values_at

SHOWN_AS = {
    "taste": Source.MODEL,
    "shared": Source.MODEL,
    "recent": Source.MODEL,
    "next": Source.LIKED_NEXT,
    "content": Source.SIMILAR_LISTING,
    "popular": Source.POPULARITY,
    "trending": Source.TRENDING,
}
# Comparing texts is slow, so only this many of a user's latest rows are tried.
COMPARED_ROWS = 30


def name_sources(chosen: Candidates, profiles: Profiles) -> Integers:
    """The source that ranks each highest, unless it is the user's own."""
    names = [name for name in SHOWN_AS if name in chosen.ranks]
    sources = np.array([SHOWN_AS[name] for name in names])[np.argmin([chosen.ranks[name] for name in names], axis=0)]
    sources[values_at(profiles.viewed, chosen.user, chosen.listing) > 0] = Source.VIEWED
    sources[values_at(profiles.repeatable, chosen.user, chosen.listing) > 0] = Source.BUY_AGAIN
    return sources


def strongest_causes(entries: Entries, profiles: Profiles) -> Integers:
    """For each entry, the row of the histories that speaks most for it, or -1 if it is the same for everyone."""
    histories, causes = profiles.histories, np.full(len(entries.owner), -1)
    for source in np.unique(entries.source[entries.source < Source.POPULARITY]):
        at = np.flatnonzero(entries.source == source)
        weights = profiles.needs if source == Source.SIMILAR_LISTING else histories.weight
        telling = np.flatnonzero(weights)
        starts = np.searchsorted(telling, histories.starts)
        ends, lengths = starts[entries.owner[at] + 1], np.diff(starts)[entries.owner[at]]
        if source == Source.SIMILAR_LISTING:
            lengths = np.minimum(lengths, COMPARED_ROWS)
        rows, entry = telling[spans(ends - lengths, lengths)], np.repeat(at, lengths)
        strengths = _strengths(Source(source), rows, entries.listing[entry], profiles) * weights[rows]
        strongest = np.flatnonzero(strengths == group_maxima(strengths, entry, len(causes))[entry])
        # Of equally strong ones, the latest.
        np.maximum.at(causes, entry[strongest], rows[strongest])
    return causes


def _strengths(source: Source, rows: Integers, targets: Integers, profiles: Profiles) -> Floats:
    catalog, histories = profiles.catalog, profiles.histories
    origins = histories.listing[rows]
    if source == Source.MODEL:
        learned = (links for name, links in catalog.links.items() if name in ("autoencoder", "shared"))
        return np.sum([values_at(links, origins, targets) for links in learned], axis=0)
    if source == Source.LIKED_NEXT:
        return values_at(catalog.links["next"], origins, targets) * RECENT_DECAY ** histories.visits_ago[rows]
    if source == Source.SIMILAR_LISTING:
        terms = catalog.content.terms
        return terms[origins].multiply(terms[targets]) @ catalog.content.search_weights()
    return (origins == targets) * (histories.is_kept_purchase[rows] == (source == Source.BUY_AGAIN)) * 1.0
