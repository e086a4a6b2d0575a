from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import score
from stallwise.shops.analysis import NEIGHBOR_SCHEMA, shop_neighbors
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.RecordBatchReader:
    run = dbt.ref("fit_shops")
    return score(session, run, NEIGHBOR_SCHEMA, lambda _, stored: shop_neighbors(stored))
