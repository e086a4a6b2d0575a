from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.similar_listings.topics import Topics
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    distinct_sentences = dbt.ref("stallwise", "int_distinct_sentences")
    boilerplate_cues = dbt.ref("stallwise", "stg_boilerplate_cues")
    return fit(session, Topics(read_settings(session), distinct_sentences, boilerplate_cues))
