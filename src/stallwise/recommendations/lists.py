"""From a model to each user's list: its picks first, then new listings like the user's own, then best sellers."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.special import softmax

from stallwise.arrays import Floats, Integers, positions, row_of_entry, scale_columns, spans
from stallwise.modelling.interface import Model
from stallwise.parallel import CORES, in_parallel
from stallwise.recommendations import ranking
from stallwise.recommendations.histories import Histories
from stallwise.top_k import LIST_LENGTH, sparse_top_k, top_k

CANDIDATES, BLOCK_USERS = 60, 4096
PICKED, SIMILAR, POPULAR = range(3)
_NEVER = np.float32(-1e9)


class Recommender:
    """`similar` has the columns listing_number and new_number: a listing, and one like it that nobody has yet."""

    def __init__(
        self, model: Model, histories: Histories, similar: pa.Table | None = None, new_places: int = 0
    ) -> None:
        self._histories, self._model, self._new_places = histories, model, new_places
        listings, size = histories.listings, len(histories.listings)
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
        self._had, self._liked, self._tastes = histories.had, histories.liked, histories.tastes

    def candidates(self, users: Integers) -> tuple[Integers, np.ndarray, Floats]:
        """Each user's candidates, which of the places hold one, and their signals."""
        listings, affinities = sparse_top_k(self._tastes[users], self._candidate_links, CANDIDATES)
        is_candidate = np.isfinite(affinities) & (self._liked[users].getnnz(1) > 0)[:, None]
        return listings, is_candidate, ranking.signals(affinities, self._facts[:, listings], self._had[users].getnnz(1))

    def lists(self, users: Integers, with_reasons: bool = True) -> Iterator[pa.Table]:
        blocks = [users[start : start + BLOCK_USERS] for start in range(0, len(users), BLOCK_USERS)]
        for start in range(0, len(blocks), 2 * CORES):
            yield from in_parallel(lambda block: self._lists(block, with_reasons), blocks[start : start + 2 * CORES])

    def related(self) -> pa.Table:
        """For each listing, the other products that it speaks for most."""
        listings, weights = sparse_top_k(sp.eye(len(self._products), format="csr", dtype=np.float32), self.links, 20)
        row, place = np.nonzero(np.isfinite(weights) & (self._products[listings] != self._products[:, None]))
        kept, rank = self._first_products(row, listings[row, place])
        found = {"related_number": listings[row, place][kept], "score": weights[row, place][kept]}
        return pa.table({"listing_number": row[kept], "rank": rank} | found)

    def _lists(self, users: Integers, with_reasons: bool) -> pa.Table:
        had = self._had[users]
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

        listings, is_candidate, signals = self.candidates(users)
        merits = np.einsum("s,suc->uc", self._model.get("ranking", ranking.UNTUNED), signals)
        order, chances = top_k(softmax(np.where(is_candidate, merits, -1e4), axis=1) * is_candidate, CANDIDATES // 2)
        row, place = np.nonzero(chances > 0)
        picks, rank = best([allowed(row, listings[row, order[row, place]], chances[row, place], PICKED)])
        entries = [picks]
        if self._similar.nnz:
            listings, likeness = sparse_top_k(self._liked[users], self._similar, LIST_LENGTH)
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
            because[source == kind] = self._reasons(users[row[source == kind]], listing[source == kind], links)
        return pa.table(
            {
                "user_number": users[row],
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

    def _reasons(self, users: Integers, listings: Integers, links: sp.csr_matrix) -> Integers:
        """The liked listing that speaks most for each. A user with a pick has one."""
        if not len(users):
            return listings
        lengths = np.diff(self._liked.indptr)[users]
        own = self._liked.indices[spans(self._liked.indptr[users], lengths)]
        weights = np.asarray(links[own, np.repeat(listings, lengths)]).ravel()
        starts = np.cumsum(lengths) - lengths
        places = np.flatnonzero(weights == np.repeat(np.maximum.reduceat(weights, starts), lengths))
        return own[places[np.searchsorted(places, starts)]]
