from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.ratings.analysis import Ratings
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    tallies = dbt.ref("int_rating_tallies")
    scale = dbt.ref("rating_scale")
    checked = dbt.ref("checked_ratings")
    return fit(session, Ratings(tallies, scale, checked, read_settings(session)))
