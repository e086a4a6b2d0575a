from typing import Any

import pyarrow as pa

from stallwise.analyses.prices.regressions.analysis import PriceRegressions
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    listings = dbt.ref("stallwise", "int_priced_listings")
    values = dbt.ref("stallwise", "int_price_columns")
    profiles = dbt.ref("stallwise", "int_price_column_profiles")
    context = open_context(session, settings)
    return fit(PriceRegressions(context, listings=listings, values=values, profiles=profiles))
