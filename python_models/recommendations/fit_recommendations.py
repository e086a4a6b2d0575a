from typing import Any

import pyarrow as pa

from stallwise.analyses.recommendations.analysis import Recommendations
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    interactions = dbt.ref("stallwise", "int_interactions")
    listings = dbt.ref("stallwise", "int_recommendable_listings")
    users = dbt.ref("stallwise", "int_users")
    calendar = dbt.ref("stallwise", "int_calendar")
    context = open_context(session, settings)
    return fit(Recommendations(context, interactions=interactions, listings=listings, users=users, calendar=calendar))
