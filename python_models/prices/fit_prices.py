from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.prices.categories import CategoryPrices
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    price_statistics = dbt.ref("stallwise", "int_price_statistics")
    return fit(session, CategoryPrices(read_settings(session), price_statistics))
