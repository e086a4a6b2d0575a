from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.toxicity.analysis import Toxicity
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    labelled_comments = dbt.ref("stallwise", "int_labelled_comments")
    has_comments = dbt.ref("stallwise", "int_has_comments")
    return fit(session, Toxicity(read_settings(session), labelled_comments, has_comments))
