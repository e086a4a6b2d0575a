"""Similar listings and shops by faiss. It searches vectors and does not make them, so those are a truncated SVD's."""

from typing import Any

import faiss
import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from libraries.tables import LIST_LENGTH, Tables, incidence_matrix, list_table

# The breadth of HNSW's search. The default of 16 misses many of the ten nearest.
SEARCH_BREADTH = 64
MIN_BUYERS, SEGMENTS = 20, 30


def similar_listings(listings: pd.DataFrame, index: str, dimensions: int, has_characters: bool) -> Tables:
    """Latent semantic analysis of TF-IDF: of words, or also of their character n-grams."""
    kinds = [{}, *[{"analyzer": "char_wb", "ngram_range": (3, 5)}] * has_characters]
    vectorizers = (TfidfVectorizer(min_df=2, sublinear_tf=True, dtype=np.float32, **kind) for kind in kinds)
    terms = sp.hstack([each.fit_transform(listings["description"].fillna("")) for each in vectorizers], "csr")
    ids, lists = pd.Index(listings["listing_id"]), _nearest(_vectors(terms, dimensions), index)
    return {"similar_listings": list_table(ids, ids, lists, ("listing_id", "similar_listing_id"))}


def shops(purchases: pd.DataFrame, index: str, dimensions: int) -> Tables:
    """Buyers are weighted by BM25, as in implicit's example of similar artists. The segments are faiss's k-means."""
    from implicit.nearest_neighbours import bm25_weight

    buyers, ids, _ = incidence_matrix(purchases["shop_id"], purchases["user_id"])
    is_compared = buyers.getnnz(1) >= MIN_BUYERS
    ids, vectors = ids[is_compared], _vectors(normalize(bm25_weight(buyers[is_compared]).tocsr()), dimensions)
    means = faiss.Kmeans(vectors.shape[1], min(SEGMENTS, len(ids)), nredo=4, spherical=True, min_points_per_centroid=1)
    means.train(vectors)
    return {
        "shop_neighbors": list_table(ids, ids, _nearest(vectors, index), ("shop_id", "neighbor_shop_id")),
        "shop_segments": pd.DataFrame({"shop_id": ids, "segment_id": means.assign(vectors)[1]}),
    }


def _vectors(matrix: sp.csr_matrix, dimensions: int) -> Any:
    left, singular_values, _ = randomized_svd(matrix.astype(np.float32), dimensions, random_state=0)
    return np.ascontiguousarray(normalize(left * np.sqrt(singular_values)))


def _nearest(vectors: Any, description: str) -> Any:
    """Each row's nearest others by cosine, in an index of this description."""
    index = faiss.index_factory(vectors.shape[1], description, faiss.METRIC_INNER_PRODUCT)
    if description.startswith("HNSW"):
        index.hnsw.efSearch = SEARCH_BREADTH
    index.add(vectors)
    found = index.search(vectors, LIST_LENGTH + 1)[1]
    is_self = found == np.arange(len(found))[:, None]
    return np.take_along_axis(found, is_self.argsort(axis=1, kind="stable")[:, :LIST_LENGTH], axis=1)
