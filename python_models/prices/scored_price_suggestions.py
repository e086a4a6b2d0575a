from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.prices.suggestions import SUGGESTIONS
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_price_suggestions")
    price_features = dbt.ref("stallwise", "int_price_features")
    return score(session, dbt.this, SUGGESTIONS, run, price_features)
