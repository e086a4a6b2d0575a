from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import score
from stallwise.shops.analysis import SEGMENT_SCHEMA, shop_segments
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.RecordBatchReader:
    run = dbt.ref("fit_shops")
    neighbors = dbt.ref("scored_shop_neighbors")
    return score(session, run, SEGMENT_SCHEMA, lambda _, stored: shop_segments(stored, neighbors))
