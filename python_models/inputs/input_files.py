from typing import Any

import pyarrow as pa

from stallwise.runtime.database import Session
from stallwise.warehouse.loads import start_load
from stallwise.warehouse.settings import read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    input_models = dbt.ref("stallwise", "input_models")
    return start_load(session, read_settings(settings), input_models)
