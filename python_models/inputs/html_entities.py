from html.entities import name2codepoint
from typing import Any

import pyarrow as pa


def model(dbt: Any, session: Any) -> pa.Table:
    dbt.config(materialized="kept_table")
    dbt.ref("stallwise", "build_settings")
    entities = {f"&{name};": chr(code) for name, code in name2codepoint.items()} | {"&apos;": "'"}
    return pa.table({"entities": pa.array([entities], pa.map_(pa.string(), pa.string()))})
