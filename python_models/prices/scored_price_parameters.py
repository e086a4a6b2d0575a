from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import score
from stallwise.prices.analysis import PARAMETER_SCHEMA, parameter_summaries
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.RecordBatchReader:
    run = dbt.ref("fit_prices")
    level = read_settings(session)["interval_level"]
    return score(session, run, PARAMETER_SCHEMA, lambda method, stored: parameter_summaries(method, stored, level))
