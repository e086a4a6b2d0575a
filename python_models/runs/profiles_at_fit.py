from typing import Any

import pyarrow as pa

from stallwise.runtime.database import Session
from stallwise.warehouse.profiles import keep_profiles


def model(dbt: Any, session: Session) -> pa.Table:
    profiles = dbt.ref("stallwise", "int_profiles")
    return keep_profiles(session, profiles)
