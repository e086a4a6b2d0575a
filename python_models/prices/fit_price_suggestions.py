from typing import Any

import pyarrow as pa

from stallwise.analyses.prices.suggestions.analysis import PriceSuggestions
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    examples = dbt.ref("stallwise", "int_price_examples")
    calendar = dbt.ref("stallwise", "int_calendar")
    context = open_context(session, settings)
    return fit(PriceSuggestions(context, examples=examples, calendar=calendar))
