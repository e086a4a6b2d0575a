from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.prices.categories import PREDICTIONS
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_prices")
    predictor_values = dbt.ref("stallwise", "int_predictor_values")
    return score(session, dbt.this, PREDICTIONS, run, predictor_values)
