from typing import Any

from stallwise.analyses.recommendations.scoring import RelatedListings
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import Scores, open_context, score


def model(dbt: Any, session: Session) -> Scores:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    run = dbt.ref("stallwise", "fit_recommendations")
    listings = dbt.ref("stallwise", "int_recommendable_listings")
    context = open_context(session, settings)
    return score(dbt.this, run, RelatedListings(context, listings=listings))
