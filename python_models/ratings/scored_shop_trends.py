from typing import Any

from stallwise.analyses.ratings.trends import ShopTrends
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import Scores, open_context, score


def model(dbt: Any, session: Session) -> Scores:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    run = dbt.ref("stallwise", "fit_ratings")
    tallies = dbt.ref("stallwise", "int_trend_tallies")
    scale = dbt.ref("stallwise", "rating_scale")
    context = open_context(session, settings)
    return score(dbt.this, run, ShopTrends(context, tallies=tallies, scale=scale))
