from typing import Any

import pyarrow as pa

from stallwise.analyses.deals.analysis import Deals
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    examples = dbt.ref("stallwise", "int_deal_examples")
    source = dbt.ref("stallwise", "int_deal_source")
    context = open_context(session, settings)
    return fit(Deals(context, examples=examples, source=source))
