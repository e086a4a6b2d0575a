from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.recommendations.analysis import Recommendations
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    interactions = dbt.ref("stallwise", "int_interactions")
    recommendable_listings = dbt.ref("stallwise", "int_recommendable_listings")
    users = dbt.ref("stallwise", "int_users")
    return fit(session, Recommendations(read_settings(session), interactions, recommendable_listings, users))
