from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.shops.analysis import Shops
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.Table:
    shops = dbt.ref("int_compared_shops")
    visits = dbt.ref("int_shop_visits")
    shared = dbt.ref("int_shared_buyers")
    return fit(session, Shops(shops, visits, shared))
