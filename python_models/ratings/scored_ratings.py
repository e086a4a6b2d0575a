from typing import Any

from stallwise.analyses.ratings.scoring import AdjustedRatings
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import Scores, open_context, score


def model(dbt: Any, session: Session) -> Scores:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    run = dbt.ref("stallwise", "fit_ratings")
    tallies = dbt.ref("stallwise", "int_rating_tallies")
    scale = dbt.ref("stallwise", "rating_scale")
    context = open_context(session, settings)
    return score(dbt.this, run, AdjustedRatings(context, tallies=tallies, scale=scale))
