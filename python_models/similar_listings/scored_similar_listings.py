from typing import Any

from stallwise.analyses.similar_listings.scoring import SimilarTexts
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import Scores, open_context, score


def model(dbt: Any, session: Session) -> Scores:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    run = dbt.ref("stallwise", "fit_similar_listings")
    texts = dbt.ref("stallwise", "int_distinct_texts")
    context = open_context(session, settings)
    return score(dbt.this, run, SimilarTexts(context, texts=texts))
