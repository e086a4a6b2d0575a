from typing import Any

from stallwise.analyses.toxicity.scoring import LabelSummaries
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import Scores, open_context, score


def model(dbt: Any, session: Session) -> Scores:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    run = dbt.ref("stallwise", "fit_toxicity")
    context = open_context(session, settings)
    return score(dbt.this, run, LabelSummaries(context))
