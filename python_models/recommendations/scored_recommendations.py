from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import score
from stallwise.recommendations.analysis import SCHEMA, every_list
from stallwise.recommendations.histories import read_histories
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.RecordBatchReader:
    run = dbt.ref("fit_recommendations")
    interactions = dbt.ref("int_interactions")
    listings = dbt.ref("int_recommendable_listings")
    users = dbt.ref("int_users")
    return score(
        session, run, SCHEMA, lambda _, stored: every_list(stored, read_histories(interactions, listings, users))
    )
