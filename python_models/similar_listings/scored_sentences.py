from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.similar_listings.topics import SENTENCES
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_topics")
    distinct_sentences = dbt.ref("stallwise", "int_distinct_sentences")
    boilerplate_overrides = dbt.ref("stallwise", "stg_boilerplate_overrides")
    return score(session, dbt.this, SENTENCES, run, distinct_sentences, boilerplate_overrides)
