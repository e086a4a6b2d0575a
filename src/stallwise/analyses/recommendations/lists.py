"""From a model to each user's list: its ranked candidates, then new listings like the user's own, then best sellers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.special import softmax

from stallwise.analyses.recommendations.catalog import Catalog
from stallwise.analyses.recommendations.entries import Entries, Source, product_keys
from stallwise.analyses.recommendations.ranking import ranking_features
from stallwise.numerics.arrays import Booleans, Floats, Integers, row_of_entry, slices, spans, sparse_rows
from stallwise.numerics.top_k import LIST_LENGTH, sparse_top_k, top_k
from stallwise.runtime.parallel import in_parallel

CANDIDATES, BLOCK_USERS = 60, 1024


@dataclass(frozen=True)
class Users:
    """A block of users by listings."""

    # A weight for each listing that the user has, liked or not.
    confidences: sp.csr_matrix
    liked: sp.csr_matrix
    products: Integers

    def without_owned(self, entries: Entries) -> Entries:
        """Without the products that their user has, in any edition."""
        keys = product_keys(entries.owner, entries.listing, self.products)
        return entries[self._owned_keys[np.searchsorted(self._owned_keys, keys)] != keys]

    @cached_property
    def _owned_keys(self) -> Integers:
        """Sorted, with a sentinel above them all."""
        keys = product_keys(row_of_entry(self.confidences), self.confidences.indices, self.products)
        return np.append(np.sort(keys), np.iinfo(np.int64).max)


@dataclass(frozen=True)
class Candidates:
    """Each is users by candidates, in falling order of affinity."""

    listings: Integers
    is_filled: Booleans
    # Has the features of ranking.py as its first axis.
    features: Floats


@dataclass(frozen=True)
class Recommender:
    """Users come as the table of Histories.of_users."""

    catalog: Catalog
    ranking_weights: Floats
    # The last places of a list, which recent listings that nobody has yet may take.
    new_places: int = 0
    with_reasons: bool = False

    def __call__(self, users: pa.Table) -> pa.Table:
        blocks = slices(len(users), BLOCK_USERS)
        return pa.concat_tables(in_parallel(lambda block: self._lists(users[block]), blocks))

    def read_users(self, users: pa.Table) -> Users:
        confidences, liked = (sparse_rows(users[name], len(self.catalog.products)) for name in ("confidences", "liked"))
        return Users(confidences, liked, self.catalog.products)

    def candidates(self, users: Users) -> Candidates:
        listings, affinities = sparse_top_k(users.confidences, self.catalog.candidate_links, CANDIDATES)
        is_filled = np.isfinite(affinities) & (users.liked.getnnz(1) > 0)[:, None]
        statistics = self.catalog.statistics.take(listings)
        return Candidates(listings, is_filled, ranking_features(affinities, statistics, users.confidences.getnnz(1)))

    def _lists(self, table: pa.Table) -> pa.Table:
        users = self.read_users(table)
        entries = self._with_best_sellers(self._with_new_listings(self._ranked(users), users), users)
        because = self._reasons(entries, users) if self.with_reasons else np.full(len(entries.owner), -1)
        source_names = pa.array([self.catalog.method, "similar_listing", "popularity"])
        return pa.table(
            {
                "user_number": table["user_number"].take(entries.owner),
                "rank": entries.ranks(),
                "listing_number": entries.listing,
                "score": entries.score,
                "source": source_names.take(entries.source),
                "because_number": pa.array(because, mask=because < 0),
            }
        )

    def _ranked(self, users: Users) -> Entries:
        """Scored by the probability of being the user's choice among the candidates."""
        candidates = self.candidates(users)
        utilities = np.einsum("f,fuc->uc", self.ranking_weights, candidates.features)
        probabilities = softmax(np.where(candidates.is_filled, utilities, -1e4), axis=1) * candidates.is_filled
        order, scores = top_k(probabilities, CANDIDATES // 2)
        listings = np.take_along_axis(candidates.listings, order, axis=1)
        entries = Entries.from_top_k(Source.MODEL, listings, scores, scores > 0)
        return users.without_owned(entries).top_distinct(users.products)

    def _with_new_listings(self, entries: Entries, users: Users) -> Entries:
        """A recent one may displace the last entries. An older one only fills an empty place."""
        if not self.catalog.new_listing_links.nnz:
            return entries
        listings, similarities = sparse_top_k(users.liked, self.catalog.new_listing_links, LIST_LENGTH)
        new = Entries.from_top_k(Source.SIMILAR_LISTING, listings, np.zeros(listings.shape), np.isfinite(similarities))
        new = users.without_owned(new)
        is_recent = self.catalog.is_recent[new.listing]
        displaced = np.minimum(np.bincount(new.owner, is_recent, len(listings)), self.new_places)
        kept = entries[entries.ranks() <= LIST_LENGTH - displaced[entries.owner]]
        return kept.followed_by(new[is_recent], new[~is_recent]).top_distinct(users.products)

    def _with_best_sellers(self, entries: Entries, users: Users) -> Entries:
        short = np.flatnonzero(np.bincount(entries.owner, minlength=users.confidences.shape[0]) < LIST_LENGTH)
        # However many listings a user has, enough others are among this many best sellers.
        counts = np.minimum(users.confidences.getnnz(1)[short] + 2 * LIST_LENGTH, len(self.catalog.best_sellers))
        listings = self.catalog.best_sellers[spans(np.zeros_like(counts), counts)]
        popular = Entries.of(Source.POPULARITY, np.repeat(short, counts), listings, self.catalog.popularity[listings])
        return entries.followed_by(users.without_owned(popular)).top_distinct(users.products)

    def _reasons(self, entries: Entries, users: Users) -> Integers:
        """For each entry, the liked listing with the strongest link to it, or -1 for a best seller."""
        because = np.full(len(entries.owner), -1)
        links = {Source.MODEL: self.catalog.links, Source.SIMILAR_LISTING: self.catalog.new_listing_links}
        for source, source_links in links.items():
            if (is_from_source := entries.source == source).any():
                because[is_from_source] = _strongest_liked(entries[is_from_source], users.liked, source_links)
        return because


def _strongest_liked(entries: Entries, liked: sp.csr_matrix, links: sp.csr_matrix) -> Integers:
    """A segmented argmax: each entry has one segment, of all that its user likes, which is never empty."""
    lengths = np.diff(liked.indptr)[entries.owner]
    starts = np.cumsum(lengths) - lengths
    liked_listings = liked.indices[spans(liked.indptr[entries.owner], lengths)]
    weights = np.asarray(links[liked_listings, np.repeat(entries.listing, lengths)]).ravel()
    maxima = np.flatnonzero(weights == np.repeat(np.maximum.reduceat(weights, starts), lengths))
    return liked_listings[maxima[np.searchsorted(maxima, starts)]]
