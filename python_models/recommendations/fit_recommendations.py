from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.recommendations.analysis import Recommendations
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.Table:
    interactions = dbt.ref("int_interactions")
    listings = dbt.ref("int_recommendable_listings")
    users = dbt.ref("int_users")
    return fit(session, Recommendations(interactions, listings, users))
