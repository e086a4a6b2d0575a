from typing import Any

import pyarrow as pa

from stallwise.analyses.prices.categories.analysis import CategoryPrices
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    statistics = dbt.ref("stallwise", "int_price_statistics")
    context = open_context(session, settings)
    return fit(CategoryPrices(context, statistics=statistics))
