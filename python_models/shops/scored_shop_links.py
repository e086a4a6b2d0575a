from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.shops.analysis import LINKS
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_shops")
    return score(session, dbt.this, LINKS, run)
