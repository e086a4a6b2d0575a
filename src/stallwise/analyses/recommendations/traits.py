"""What the ranker reads of each listing, worked out once for the catalogue so that one list costs next to nothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from stallwise.analyses.recommendations.statistics import Statistics
from stallwise.numerics.arrays import Floats


@dataclass(frozen=True)
class Traits:
    # The features that are the same for every user, by name.
    features: dict[str, Floats]
    # NaN where unknown, and None if that is everywhere.
    listed_days: Floats | None
    log_prices: Floats | None
    # The lengths of the embeddings' vectors.
    lengths: dict[str, Floats]
    mean_repeat_rate: float

    @classmethod
    def of(cls, listings: pa.Table, statistics: Statistics, embeddings: dict[str, Floats]) -> Self:
        features = {
            name: np.log1p(values) if name.endswith(("likes", "interest")) else values
            for name, values in statistics.items()
            if name != "log_gap"
        }
        features["popularity_squared"] = (features["interest"] - np.log1p(statistics["interest"].mean())) ** 2
        if "repeat_rate" in features:
            features["repeat_rate"] = np.log(features["repeat_rate"] + 1e-3)

        def if_any(values: Floats) -> Floats | None:
            return values.astype(np.float32) if np.isfinite(values).any() else None

        return cls(
            features=features,
            listed_days=if_any(listings["listed_day"].to_numpy()),
            log_prices=if_any(np.log(listings["price"].to_numpy())),
            lengths={name: np.maximum(np.linalg.norm(each, axis=1), 1e-9) for name, each in embeddings.items()},
            mean_repeat_rate=float(np.mean(statistics.get("repeat_rate", 0))),
        )
