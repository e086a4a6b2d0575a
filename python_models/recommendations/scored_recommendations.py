from typing import Any

from stallwise.modelling.scoring import Scores, score
from stallwise.recommendations.analysis import LISTS
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> Scores:
    run = dbt.ref("stallwise", "fit_recommendations")
    interactions = dbt.ref("stallwise", "int_interactions")
    recommendable_listings = dbt.ref("stallwise", "int_recommendable_listings")
    users = dbt.ref("stallwise", "int_users")
    new_listing_links = dbt.ref("stallwise", "int_new_listing_links")
    return score(session, dbt.this, LISTS, run, interactions, recommendable_listings, users, new_listing_links)
