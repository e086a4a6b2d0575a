from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.similar_listings.topics import TOPICS
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_topics")
    return score(session, dbt.this, TOPICS, run)
