from typing import Any

from stallwise.deals.analysis import OVERALL_DRIVERS
from stallwise.modelling.scoring import Scores, score
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_deals")
    return score(session, dbt.this, OVERALL_DRIVERS, run)
