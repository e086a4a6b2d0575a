"""From a model to each user's list: the autoencoder's picks first, and best sellers for the places left."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from stallwise.arrays import Floats, Integers, positions
from stallwise.modelling.interface import Model
from stallwise.recommendations.histories import Histories
from stallwise.top_k import LIST_LENGTH, row_blocks, top_k

SOURCES = ("popularity", "autoencoder")
# Embeddings of unit length cannot say how liked a listing is, so scores are multiplied by this power of its likes.
POPULARITY_POWER = 0.1


class Recommender:
    def __init__(self, model: Model, histories: Histories) -> None:
        listings = histories.listings
        likes = np.append(model["popularity"]["likes"].to_numpy(), 0)
        likes = likes[positions(listings["listing_id"], model["popularity"]["listing_id"])]
        row = positions(listings["listing_id"], model["embedded"]["listing_id"])
        embedded = np.flatnonzero(row >= 0)
        self._embeddings = model["embeddings"][row[embedded]]
        self._outputs = self._embeddings * (likes[embedded, None] ** POPULARITY_POWER).astype(np.float32)
        self._liked = histories.liked[:, embedded]

        # However many listings a user has, ten others are among this many best sellers.
        products, is_active = listings["product_number"].to_numpy(), listings["is_active"].to_numpy()
        product_of = sp.csr_matrix((np.ones(len(products)), (np.arange(len(products)), products)))
        self._had_products = histories.had @ product_of
        by_likes = np.argsort(-likes, kind="stable")
        by_likes = by_likes[is_active[by_likes]]
        editions = product_of.getnnz(0)
        reach = LIST_LENGTH + int((self._had_products.sign() @ editions).max())
        self._candidates = np.concatenate([embedded, np.setdiff1d(by_likes[:reach], embedded)])
        self._candidates_of_product = product_of[self._candidates].T.tocsr()
        # Best sellers score from -1 to 0, below every pick of the autoencoder.
        fallback = likes / (likes.max() + 1) - 1
        self._fallback = np.where(is_active, fallback, -np.inf)[self._candidates].astype(np.float32)

    def lists(self, users: Integers) -> Iterator[pa.Table]:
        if not len(self._candidates):
            return
        for block in row_blocks(len(users), len(self._candidates)):
            columns, scores = top_k(self._scores(users[block]))
            row, place = np.nonzero(np.isfinite(scores))
            yield pa.table(
                {
                    "user_number": users[block][row],
                    "rank": place + 1,
                    "listing_number": self._candidates[columns[row, place]],
                    "score": scores[row, place],
                    "source": pa.array(SOURCES).take((scores[row, place] > 0).astype(np.int8)),
                }
            )

    def _scores(self, users: Integers) -> Floats:
        scores = np.tile(self._fallback, (len(users), 1))
        affinity = (self._liked[users] @ self._embeddings) @ self._outputs.T
        embedded = slice(0, len(self._embeddings))
        np.copyto(scores[:, embedded], affinity, where=(affinity > 0) & np.isfinite(self._fallback[embedded]))
        scores[(self._had_products[users] @ self._candidates_of_product).nonzero()] = -np.inf
        return scores
