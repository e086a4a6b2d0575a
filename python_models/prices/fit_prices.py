from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.prices.analysis import Prices
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.Table:
    statistics = dbt.ref("int_price_statistics")
    return fit(session, Prices(statistics))
