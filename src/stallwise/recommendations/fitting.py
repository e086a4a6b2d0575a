"""A model is what is known of each listing, and the links between listings that its method finds."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.arrays import row_of_entry
from stallwise.modelling.interface import SEED, Model
from stallwise.modelling.samples import note_sample
from stallwise.recommendations.histories import Histories
from stallwise.recommendations.linear import linear_links, tail_links
from stallwise.warehouse import Settings

# The work grows with the square of a history's length, so a longer one is thinned to this.
MAX_HISTORY = 1000
# Five ratings' worth of doubt about a listing's own mean.
PRIOR_EVENTS = 5
# The linear autoencoder holds the square of this many listings: 1 GB.
MAX_LINEAR_HEAD = 16_000


def _neural_links(had: sp.csr_matrix) -> sp.csr_matrix:
    from stallwise.recommendations.neural import neural_links

    return neural_links(had)


def _blended_links(had: sp.csr_matrix) -> sp.csr_matrix:
    linear, neural = linear_links(had), _neural_links(had)
    return (linear + neural * np.float32(abs(linear).sum() / max(abs(neural).sum(), 1e-9))) / 2


def _linear_head(had: sp.csr_matrix) -> int:
    """The inverse takes the cube of this in time, so that is held in proportion to the events. A listing that few have
    gains little from it.
    """
    most = np.clip(47 * np.cbrt(had.nnz), MAX_LINEAR_HEAD // 2, MAX_LINEAR_HEAD)
    return int(np.clip(np.sum(had.getnnz(0) >= 10), 3000, most))


# Each method's links, and the most listings that it takes.
LINKERS: dict[str, tuple[Callable[[sp.csr_matrix], sp.csr_matrix], Callable[[sp.csr_matrix], int]]] = {
    "linear": (linear_links, _linear_head),
    "autoencoder": (_neural_links, lambda _: 30_000),
    "blend": (_blended_links, lambda _: MAX_LINEAR_HEAD),
}


def fit_method(method: str, histories: Histories, settings: Settings) -> Model:
    had = histories.had
    counts = had.getnnz(0)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(histories["listing_number"], values, had.shape[1])

    listings = {
        "listing_id": histories.listings["listing_id"],
        "likes": histories.liked.getnnz(0),
        "events": counts,
        "rating_lift": total(histories.rating_lifts) / (counts + PRIOR_EVENTS),
        "user_activity": had.T @ np.log(np.maximum(had.getnnz(1), 1)) / np.maximum(counts, 1),
        "trend": np.log((total(histories.recency > 0.9) + 1) / (counts / 10 + 1)) * histories.recency.any(),
        "is_tail": np.zeros(len(counts)),
    }
    model: Model = {"method": method}
    links = sp.csr_matrix((len(counts),) * 2, dtype=np.float32)
    if method in LINKERS:
        learned = _thinned(had[had.getnnz(1) >= max(2, settings["recommendations_min_user_events"])])
        known = np.flatnonzero(learned.getnnz(0) >= settings["recommendations_min_listing_events"])
        linker, most = LINKERS[method][0], LINKERS[method][1](learned)
        head = np.sort(known[np.argsort(-learned.getnnz(0)[known], kind="stable")[:most]])
        if len(head) >= 2:
            links = _placed(linker(learned[:, head]), head, len(counts))
        if len(head) < len(known):
            is_head = np.isin(known, head)
            listings["is_tail"][known] = ~is_head
            links += _placed(tail_links(learned[:, known], is_head), known, len(counts))
            model["note"] = f"the autoencoder holds {most:,} of {len(known):,} listings, and shared users link the rest"
    model["listings"] = pa.table(listings)
    return model | {"link_starts": links.indptr, "link_targets": links.indices, "link_weights": links.data}


def _thinned(had: sp.csr_matrix) -> sp.csr_matrix:
    lengths = had.getnnz(1)
    if lengths.max(initial=0) > MAX_HISTORY:
        had.data *= np.random.default_rng(SEED).random(had.nnz) * lengths[row_of_entry(had)] < MAX_HISTORY
        had.eliminate_zeros()
        note_sample("the longest histories are thinned, so links are learned", had.nnz, lengths.sum(), "events")
    return had


def _placed(links: sp.csr_matrix, numbers: np.ndarray, size: int) -> sp.csr_matrix:
    return sp.csr_matrix((links.data, (numbers[row_of_entry(links)], numbers[links.indices])), (size, size))
