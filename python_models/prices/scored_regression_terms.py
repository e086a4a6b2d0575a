from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.prices.regressions import TERMS
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_price_regressions")
    return score(session, dbt.this, TERMS, run)
