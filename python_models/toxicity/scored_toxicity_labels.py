from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.toxicity.analysis import LABELS
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_toxicity")
    return score(session, dbt.this, LABELS, run)
