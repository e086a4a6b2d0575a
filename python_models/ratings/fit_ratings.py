from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.ratings.analysis import Ratings
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    rating_tallies = dbt.ref("stallwise", "int_rating_tallies")
    rating_scale = dbt.ref("stallwise", "rating_scale")
    unused_ratings = dbt.ref("stallwise", "int_unused_ratings")
    return fit(session, Ratings(read_settings(session), rating_tallies, rating_scale, unused_ratings))
