from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.shops.analysis import Shops
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    compared_shops = dbt.ref("stallwise", "int_compared_shops")
    shop_visits = dbt.ref("stallwise", "int_shop_visits")
    buyers = dbt.ref("stallwise", "int_buyers")
    return fit(session, Shops(read_settings(session), compared_shops, shop_visits, buyers))
