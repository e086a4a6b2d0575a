from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.recommendations.analysis import RELATED
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_recommendations")
    recommendable_listings = dbt.ref("stallwise", "int_recommendable_listings")
    return score(session, dbt.this, RELATED, run, recommendable_listings)
