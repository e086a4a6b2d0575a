"""Recommendations by SANSA (Spišák et al. 2023), a sparse approximation of EASE."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import sansa

from libraries.tables import LIST_LENGTH, Tables, incidence_matrix, list_table

BATCH_USERS = 1000


def recommendations(events: pd.DataFrame, l2: float, weights_per_listing: int, is_exact: bool) -> Tables:
    """Its authors advise the exact Cholesky factor for small, dense data, and the incomplete one for large, sparse."""
    logging.disable(logging.WARNING)
    had, users, listings = incidence_matrix(events["user_id"], events["listing_id"])
    factorizer = sansa.CHOLMODGramianFactorizerConfig() if is_exact else sansa.ICFGramianFactorizerConfig()
    inverter = sansa.UMRUnitLowerTriangleInverterConfig(scans=1, finetune_steps=5)
    density = min(weights_per_listing / len(listings), 1)
    model = sansa.SANSA(sansa.SANSAConfig(l2, density, factorizer, inverter)).fit(had)

    def of_batch(start: int) -> Any:
        """The library's own `recommend` fails on a user for whom it finds too few, and masks more slowly."""
        batch = had[start : start + BATCH_USERS]
        losses = -model.forward(batch).toarray()
        losses[batch.nonzero()] = np.inf
        best = np.argpartition(losses, LIST_LENGTH, axis=1)[:, :LIST_LENGTH]
        return np.take_along_axis(best, np.take_along_axis(losses, best, axis=1).argsort(axis=1), axis=1)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        lists = np.vstack(list(threads.map(of_batch, range(0, len(users), BATCH_USERS))))
    return {"recommendations": list_table(users, listings, lists, ("user_id", "listing_id"))}
