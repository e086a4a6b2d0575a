from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import score
from stallwise.ratings.analysis import SCHEMA, adjusted_ratings
from stallwise.ratings.tallies import read_tallies
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.RecordBatchReader:
    run = dbt.ref("fit_ratings")
    tallies = dbt.ref("int_rating_tallies")
    scale = dbt.ref("rating_scale")
    level = read_settings(session)["interval_level"]
    return score(session, run, SCHEMA, lambda _, stored: adjusted_ratings(stored, read_tallies(tallies, scale), level))
