"""Fitting. A model holds each listing's popularity, and embeddings for the listings that the autoencoder knows."""

import numpy as np
import pyarrow as pa

from stallwise.errors import TooLittleData
from stallwise.modelling.interface import Model
from stallwise.recommendations.histories import Histories

MAX_LISTINGS = 30_000
MAX_FACTORS = 512
# With a factor for every listing the autoencoder could copy its input, and would learn nothing.
LISTINGS_PER_FACTOR = 8


def fit_popularity(histories: Histories) -> Model:
    if not histories.liked.nnz:
        raise TooLittleData("no user has bought a listing or rated one well")
    return {
        "popularity": pa.table({"listing_id": histories.listings["listing_id"], "likes": histories.liked.getnnz(0)}),
        "embedded": histories.listings.select(["listing_id"]).slice(0, 0),
        "embeddings": np.zeros((0, 1), np.float32),
    }


def fit_autoencoder(histories: Histories) -> Model:
    """A shallow autoencoder with tied, unit-length weights (ELSA, Vancura et al. 2022) and input dropout."""
    model = fit_popularity(histories)
    liked = histories.liked[histories.liked.getnnz(1) >= 2]
    likes = liked.getnnz(0)
    learnable = int(np.sum(likes >= 2))
    if learnable < 2:
        raise TooLittleData("too few users like two or more listings that others like too")
    listings = np.sort(np.argsort(-likes, kind="stable")[: min(learnable, MAX_LISTINGS)])
    if learnable > MAX_LISTINGS:
        model["note"] = f"the autoencoder knows the {MAX_LISTINGS:,} most liked of {learnable:,} listings"

    from stallwise.recommendations.training import train_embeddings

    factors = int(np.clip(len(listings) // LISTINGS_PER_FACTOR, 2, MAX_FACTORS))
    return model | {
        "embedded": histories.listings.select(["listing_id"]).take(listings),
        "embeddings": train_embeddings(liked[:, listings], factors),
    }
