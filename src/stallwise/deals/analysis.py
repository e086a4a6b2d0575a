"""Deal probability as an analysis."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats
from stallwise.deals import boosting
from stallwise.errors import TooLittleData
from stallwise.modelling.interface import Analysis, Method, Metrics, Model
from stallwise.modelling.table_rows import TableRows
from stallwise.warehouse import Relation

MIN_HIDDEN_OUTCOMES = 20
BATCH_ROWS = 50_000

SCHEMA = pa.schema({"listing_id": pa.string(), "deal_probability": pa.float64()})


def _fit_deal_rate(listings: TableRows) -> Model:
    if not len(listings):
        raise TooLittleData("no known outcomes")
    return {"rate": listings["outcome"].mean()}


METHODS: dict[str, Method[TableRows, Floats]] = {
    "lightgbm": Method(boosting.fit, boosting.predict),
    "deal_rate": Method(_fit_deal_rate, lambda model, listings: np.full(len(listings), model["rate"])),
}


class Deals(Analysis[TableRows, Floats]):
    name = "deals"
    methods = METHODS
    baseline = "deal_rate"

    def __init__(self, features: Relation) -> None:
        self._features = features
        self.metrics = {"rmse": False, "mae": False}

    def read(self) -> TableRows:
        listings = TableRows(self._features.filter("outcome is not null").order("listing_id").to_arrow_table())
        if not len(listings):
            raise TooLittleData(
                "no listing has a known outcome: give deal_outcome, or listed_at and sold_at for listings older than "
                "deal_horizon_days"
            )
        return listings

    def evaluate(self, predict: Callable[[TableRows], Floats], seen: TableRows, hidden: TableRows) -> Metrics:
        if len(hidden) < MIN_HIDDEN_OUTCOMES:
            raise TooLittleData("too few held-out outcomes")
        # Without its fold a listing is scored as a new one is.
        unseen = hidden.table.drop_columns("fold").append_column("fold", pa.nulls(len(hidden), pa.int32()))
        errors = predict(TableRows(unseen)) - hidden["outcome"]
        return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.mean(np.abs(errors)))}


def deal_probabilities(method: str, model: Model, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    for batch in batches:
        probabilities = METHODS[method].predict(model, TableRows(batch))
        yield pa.table({"listing_id": batch["listing_id"], "deal_probability": probabilities})
