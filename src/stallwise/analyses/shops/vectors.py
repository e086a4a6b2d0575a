"""Each method's unit vector for a shop: its PPMI vector, its latent one, or both side by side."""

from collections.abc import Iterator

import numpy as np

from stallwise.analyses.shops.buyers import Buyers
from stallwise.analyses.shops.latent import latent_vectors
from stallwise.analyses.shops.plan import ShopsPlan
from stallwise.analyses.shops.ppmi import ppmi_vectors
from stallwise.numerics.arrays import Floats, unit_rows
from stallwise.numerics.nearest import Search

# Each method's weight on each kind of vector.
MIXES = {"blend": {"ppmi": 0.7, "latent": 1.0}, "ppmi": {"ppmi": 1.0}, "latent": {"latent": 1.0}}
# The weight of the mean of its ten nearest in a smoothed vector.
NEIGHBOR_WEIGHT = 0.8


def shop_vectors(buyers: Buyers, methods: list[str], plan: ShopsPlan, search: Search) -> Iterator[tuple[str, Floats]]:
    """Each method with its vectors. A shop that shares no buyer has zeros."""
    wanted, parts = {kind for method in methods for kind in MIXES[method]}, {}
    if "ppmi" in wanted:
        parts["ppmi"] = ppmi_vectors(buyers.visits, buyers.anchor_count, plan.component_shops, search.engine)
    if "latent" in wanted:
        parts["latent"] = latent_vectors(buyers.visits)
    for method in methods:
        vectors = unit_rows(np.hstack([np.float32(weight) * parts[kind] for kind, weight in MIXES[method].items()]))
        yield method, search.smoothed(vectors, NEIGHBOR_WEIGHT) if plan.smooths_vectors else vectors
