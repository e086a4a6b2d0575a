from typing import Any

import pyarrow as pa

from stallwise.deals.analysis import Deals
from stallwise.modelling.runs import fit
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    deal_examples = dbt.ref("stallwise", "int_deal_examples")
    return fit(session, Deals(read_settings(session), deal_examples))
