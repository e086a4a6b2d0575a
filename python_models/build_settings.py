from typing import Any

from stallwise.runtime.database import Relation, Session
from stallwise.warehouse.hooks import build_settings


def model(dbt: Any, session: Session) -> Relation:
    return build_settings(session)
