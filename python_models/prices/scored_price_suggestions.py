from typing import Any

from stallwise.analyses.prices.suggestions.scoring import SuggestedPrices
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import Scores, open_context, score


def model(dbt: Any, session: Session) -> Scores:
    dbt.config(materialized="kept_table")
    settings = dbt.ref("stallwise", "build_settings")
    run = dbt.ref("stallwise", "fit_price_suggestions")
    features = dbt.ref("stallwise", "int_price_features")
    currency = dbt.ref("stallwise", "int_currency")
    context = open_context(session, settings)
    return score(dbt.this, run, SuggestedPrices(context, rows=features, currency=currency))
