from typing import Any

from stallwise.inputs.raw import read_input
from stallwise.runtime.database import Relation, Session
from stallwise.warehouse.settings import read_settings


def model(dbt: Any, session: Session) -> Relation:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    input_files = dbt.ref("stallwise", "input_files")
    return read_input(session, read_settings(settings), input_files, "descriptions", dbt.this)
