from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.prices.regressions import PriceRegressions
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    priced_listings = dbt.ref("stallwise", "int_priced_listings")
    price_columns = dbt.ref("stallwise", "int_price_columns")
    price_column_profiles = dbt.ref("stallwise", "int_price_column_profiles")
    return fit(session, PriceRegressions(read_settings(session), priced_listings, price_columns, price_column_profiles))
