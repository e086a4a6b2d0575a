from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.similar_listings.analysis import SIMILAR
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_similar_listings")
    distinct_texts = dbt.ref("stallwise", "int_distinct_texts")
    return score(session, dbt.this, SIMILAR, run, distinct_texts)
