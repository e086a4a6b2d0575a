from typing import Any

import pyarrow as pa

from stallwise.analyses.shops.analysis import Shops
from stallwise.runtime.database import Session
from stallwise.warehouse.nodes import fit, open_context


def model(dbt: Any, session: Session) -> pa.Table:
    settings = dbt.ref("stallwise", "build_settings")
    shops = dbt.ref("stallwise", "int_compared_shops")
    visits = dbt.ref("stallwise", "int_shop_visits")
    buyers = dbt.ref("stallwise", "int_buyers")
    context = open_context(session, settings)
    return fit(Shops(context, shops=shops, visits=visits, buyers=buyers))
