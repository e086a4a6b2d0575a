from typing import Any

from stallwise.deals.analysis import PROBABILITIES
from stallwise.modelling.scoring import Scores, score
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_deals")
    deal_features = dbt.ref("stallwise", "int_deal_features")
    return score(session, dbt.this, PROBABILITIES, run, deal_features)
