from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.similar_listings.analysis import SimilarListings
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    distinct_texts = dbt.ref("stallwise", "int_distinct_texts")
    return fit(session, SimilarListings(read_settings(session), distinct_texts, session))
