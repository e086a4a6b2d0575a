"""From a model to each user's list: its picks first, then new listings like the user's own, then best sellers."""

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.special import softmax

from stallwise.arrays import Floats, Integers, positions, row_of_entry, scale_columns, slices, spans, sparse_rows
from stallwise.modelling.interface import Model
from stallwise.parallel import in_parallel
from stallwise.recommendations import ranking
from stallwise.top_k import LIST_LENGTH, sparse_top_k, top_k

CANDIDATES, BLOCK_USERS = 60, 1024
PICKED, SIMILAR, POPULAR = range(3)
_NEVER = np.float32(-1e9)


class Recommender:
    """`similar` has the columns listing_number and new_number: a listing, and one like it that nobody has yet.

    Users come as the table of Histories.of_users.
    """

    def __init__(self, model: Model, listings: pa.Table, similar: pa.Table | None = None, new_places: int = 0) -> None:
        self._model, self._new_places, size = model, new_places, len(listings)
        self._products, self._is_recent = listings["product_number"].to_numpy(), listings["is_recent"].to_numpy()
        is_active = listings["is_active"].to_numpy()
        at = positions(listings["listing_id"], model["listings"]["listing_id"])
        likes, *facts = (np.append(column.to_numpy(), 0)[at] for column in model["listings"].columns[1:])
        self._facts = np.array(facts, np.float32)

        number = positions(model["listings"]["listing_id"], listings["listing_id"])
        sources = np.repeat(number, np.diff(model["link_starts"]))
        targets = number[model["link_targets"]]
        kept = (sources >= 0) & (targets >= 0) & is_active[targets]
        self.links = sp.csr_matrix((model["link_weights"][kept], (sources[kept], targets[kept])), (size, size))
        # Less popular listings get a chance among the candidates, and what a user has gets none.
        favoured = scale_columns(self.links, np.maximum(self._facts[0], 1) ** -0.1)
        self._candidate_links = (favoured + _NEVER * sp.eye(size, dtype=np.float32)).tocsr()
        self._similar = sp.csr_matrix((size, size), dtype=np.float32)
        if similar:
            places = similar["listing_number"].to_numpy(), similar["new_number"].to_numpy()
            self._similar = sp.csr_matrix((similar["similarity"].to_numpy().astype(np.float32), places), (size, size))

        by_likes = np.flatnonzero(is_active)[np.argsort(-likes[is_active], kind="stable")]
        self.best_sellers = by_likes[np.sort(np.unique(self._products[by_likes], return_index=True)[1])]
        self.popularity = likes / (likes.max() + 1) - 1

    def candidates(self, users: pa.Table) -> tuple[Integers, np.ndarray, Floats]:
        """Each user's candidates, which of the places hold one, and their signals."""
        return self._candidates(*self._matrices(users))

    def lists(self, users: pa.Table, with_reasons: bool = True) -> pa.Table:
        blocks = slices(len(users), BLOCK_USERS)
        return pa.concat_tables(in_parallel(lambda block: self._lists(users[block], with_reasons), blocks))

    def related(self) -> pa.Table:
        """For each listing, the other products that it speaks for most."""
        listings, weights = sparse_top_k(sp.eye(len(self._products), format="csr", dtype=np.float32), self.links, 20)
        row, place = np.nonzero(np.isfinite(weights) & (self._products[listings] != self._products[:, None]))
        kept, rank = self._first_products(row, listings[row, place])
        found = {"related_number": listings[row, place][kept], "score": weights[row, place][kept]}
        return pa.table({"listing_number": row[kept], "rank": rank} | found)

    def _matrices(self, users: pa.Table) -> tuple[sp.csr_matrix, sp.csr_matrix]:
        return sparse_rows(users["tastes"], len(self._products)), sparse_rows(users["liked"], len(self._products))

    def _candidates(self, tastes: sp.csr_matrix, liked: sp.csr_matrix) -> tuple[Integers, np.ndarray, Floats]:
        listings, affinities = sparse_top_k(tastes, self._candidate_links, CANDIDATES)
        is_candidate = np.isfinite(affinities) & (liked.getnnz(1) > 0)[:, None]
        return listings, is_candidate, ranking.signals(affinities, self._facts[:, listings], tastes.getnnz(1))

    def _lists(self, users: pa.Table, with_reasons: bool) -> pa.Table:
        had, liked = self._matrices(users)
        had_keys = np.append(np.sort(self._keys(row_of_entry(had), had.indices)), -1)

        def allowed(row: Integers, listing: Integers, score: Floats, source: int) -> list[np.ndarray]:
            keys = self._keys(row, listing)
            is_new = had_keys[np.searchsorted(had_keys[:-1], keys)] != keys
            return [row[is_new], listing[is_new], score[is_new], np.full(is_new.sum(), source, np.int8)]

        def best(entries: list[list[np.ndarray]]) -> tuple[list[np.ndarray], Integers]:
            row, listing, score, source = map(np.concatenate, zip(*entries, strict=True))
            order = np.argsort(row, kind="stable")
            kept, rank = self._first_products(row[order], listing[order])
            return [values[order[kept]] for values in (row, listing, score, source)], rank

        listings, is_candidate, signals = self._candidates(had, liked)
        merits = np.einsum("s,suc->uc", self._model.get("ranking", ranking.UNTUNED), signals)
        order, chances = top_k(softmax(np.where(is_candidate, merits, -1e4), axis=1) * is_candidate, CANDIDATES // 2)
        row, place = np.nonzero(chances > 0)
        picks, rank = best([allowed(row, listings[row, order[row, place]], chances[row, place], PICKED)])
        entries = [picks]
        if self._similar.nnz:
            listings, likeness = sparse_top_k(liked, self._similar, LIST_LENGTH)
            row, place = np.nonzero(np.isfinite(likeness))
            new = allowed(row, listings[row, place], np.zeros(len(row)), SIMILAR)
            is_recent = self._is_recent[new[1]]
            given_up = np.minimum(np.bincount(new[0], is_recent, len(users)), self._new_places)
            entries = [
                [values[chosen] for values in part]
                for part, chosen in (
                    (picks, rank <= LIST_LENGTH - given_up[picks[0]]),
                    (new, is_recent),
                    (new, ~is_recent),
                )
            ]
            entries = [best(entries)[0]]
        # However many listings a user has, enough others are among this many best sellers.
        short = np.flatnonzero(np.bincount(entries[0][0], minlength=len(users)) < LIST_LENGTH)
        reach = np.minimum(had.getnnz(1)[short] + 2 * LIST_LENGTH, len(self.best_sellers))
        popular = self.best_sellers[spans(0 * reach, reach)]
        (row, listing, score, source), rank = best(
            [*entries, allowed(np.repeat(short, reach), popular, self.popularity[popular], POPULAR)]
        )

        because = np.full(len(row), -1)
        for kind, links in {PICKED: self.links, SIMILAR: self._similar}.items() if with_reasons else []:
            because[source == kind] = _reasons(liked, row[source == kind], listing[source == kind], links)
        return pa.table(
            {
                "user_number": users["user_number"].take(row),
                "rank": rank,
                "listing_number": listing,
                "score": score,
                "source": pa.array([self._model["method"], "similar_listing", "popularity"]).take(source),
                "because_number": pa.array(because, mask=because < 0),
            }
        )

    def _keys(self, row: Integers, listing: Integers) -> Integers:
        return row.astype(np.int64) * len(self._products) + self._products[listing]

    def _first_products(self, row: Integers, listing: Integers) -> tuple[Integers, Integers]:
        """Of entries in order of row and merit, each row's first ten of different products, and their ranks."""
        first = np.sort(np.unique(self._keys(row, listing), return_index=True)[1])
        rank = np.arange(len(first)) - np.searchsorted(row[first], row[first]) + 1
        return first[rank <= LIST_LENGTH], rank[rank <= LIST_LENGTH]


def _reasons(liked: sp.csr_matrix, users: Integers, listings: Integers, links: sp.csr_matrix) -> Integers:
    """The liked listing that speaks most for each. A user with a pick has one."""
    if not len(users):
        return listings
    lengths = np.diff(liked.indptr)[users]
    own = liked.indices[spans(liked.indptr[users], lengths)]
    weights = np.asarray(links[own, np.repeat(listings, lengths)]).ravel()
    starts = np.cumsum(lengths) - lengths
    places = np.flatnonzero(weights == np.repeat(np.maximum.reduceat(weights, starts), lengths))
    return own[places[np.searchsorted(places, starts)]]
