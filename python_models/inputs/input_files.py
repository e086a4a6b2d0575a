from typing import Any

import pyarrow as pa

from stallwise.inputs.loads import start_load
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.Table:
    return start_load(session)
