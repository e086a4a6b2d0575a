from typing import Any

import pyarrow as pa

from stallwise.analyses.ratings.analysis import Ratings
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    tallies = dbt.ref("stallwise", "int_rating_tallies")
    scale = dbt.ref("stallwise", "rating_scale")
    unused = dbt.ref("stallwise", "int_unused_ratings")
    context = open_context(session, settings)
    return fit(Ratings(context, tallies=tallies, scale=scale, unused=unused))
