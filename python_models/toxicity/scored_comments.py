from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.toxicity.analysis import SCORES
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_toxicity")
    comment_texts = dbt.ref("stallwise", "int_comment_texts")
    return score(session, dbt.this, SCORES, run, comment_texts)
