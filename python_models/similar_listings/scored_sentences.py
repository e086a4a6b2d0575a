from typing import Any

from stallwise.analyses.similar_listings.topics.scoring import JudgedSentences
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import Scores, open_context, score


def model(dbt: Any, session: Session) -> Scores:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    run = dbt.ref("stallwise", "fit_topics")
    sentences = dbt.ref("stallwise", "int_distinct_sentences")
    overrides = dbt.ref("stallwise", "stg_boilerplate_overrides")
    context = open_context(session, settings)
    return score(dbt.this, run, JudgedSentences(context, rows=sentences, overrides=overrides))
