from typing import Any

import pyarrow as pa

from stallwise.analyses.similar_listings.topics.analysis import Topics
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    sentences = dbt.ref("stallwise", "int_distinct_sentences")
    cues = dbt.ref("stallwise", "stg_boilerplate_cues")
    stop_words = dbt.ref("stallwise", "stg_stop_words")
    context = open_context(session, settings)
    return fit(Topics(context, sentences=sentences, cues=cues, stop_words=stop_words))
