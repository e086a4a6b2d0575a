from typing import Any

import pyarrow as pa

from stallwise.analyses.toxicity.analysis import Toxicity
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    labelled = dbt.ref("stallwise", "int_labelled_comments")
    has_comments = dbt.ref("stallwise", "int_has_comments")
    identity_terms = dbt.ref("stallwise", "stg_identity_terms")
    context = open_context(session, settings)
    return fit(Toxicity(context, labelled=labelled, has_comments=has_comments, identity_terms=identity_terms))
