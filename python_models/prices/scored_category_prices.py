from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import score
from stallwise.prices.analysis import CATEGORY_SCHEMA, category_summaries
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.RecordBatchReader:
    run = dbt.ref("fit_prices")
    level = read_settings(session)["interval_level"]
    return score(session, run, CATEGORY_SCHEMA, lambda method, stored: category_summaries(method, stored, level))
