from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.ratings.analysis import ADJUSTED
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_ratings")
    rating_tallies = dbt.ref("stallwise", "int_rating_tallies")
    rating_scale = dbt.ref("stallwise", "rating_scale")
    return score(session, dbt.this, ADJUSTED, run, rating_tallies, rating_scale)
