from typing import Any

from stallwise.inputs.raw import read_input
from stallwise.warehouse import Relation, Session


def model(dbt: Any, session: Session) -> Relation:
    input_files = dbt.ref("stallwise", "input_files")
    return read_input(session, input_files, "listings")
