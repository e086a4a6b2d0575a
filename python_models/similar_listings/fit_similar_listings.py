from typing import Any

import pyarrow as pa

from stallwise.analyses.similar_listings.analysis import SimilarListings
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    texts = dbt.ref("stallwise", "int_distinct_texts")
    context = open_context(session, settings)
    return fit(SimilarListings(context, texts=texts))
