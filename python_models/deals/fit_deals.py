from typing import Any

import pyarrow as pa

from stallwise.deals.analysis import Deals
from stallwise.modelling.runs import fit
from stallwise.warehouse import Session


def model(dbt: Any, session: Session) -> pa.Table:
    features = dbt.ref("int_deal_features")
    return fit(session, Deals(features))
