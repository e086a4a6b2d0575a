from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.prices.categories import CATEGORIES
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_prices")
    return score(session, dbt.this, CATEGORIES, run)
