from typing import Any

import pyarrow as pa

from stallwise.inputs.loads import start_load
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.Table:
    input_models = dbt.ref("stallwise", "input_models")
    return start_load(session, input_models)
