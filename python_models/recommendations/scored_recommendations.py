from typing import Any

from stallwise.analyses.recommendations.scoring import UserLists
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import Scores, open_context, score


def model(dbt: Any, session: Session) -> Scores:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    run = dbt.ref("stallwise", "fit_recommendations")
    interactions = dbt.ref("stallwise", "int_interactions")
    listings = dbt.ref("stallwise", "int_recommendable_listings")
    users = dbt.ref("stallwise", "int_users")
    context = open_context(session, settings)
    return score(dbt.this, run, UserLists(context, interactions=interactions, listings=listings, users=users))
