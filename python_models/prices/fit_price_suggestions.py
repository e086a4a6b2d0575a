from typing import Any

import pyarrow as pa

from stallwise.modelling.runs import fit
from stallwise.prices.suggestions import PriceSuggestions
from stallwise.warehouse import Session, read_settings


def model(dbt: Any, session: Session) -> pa.Table:
    price_examples = dbt.ref("stallwise", "int_price_examples")
    return fit(session, PriceSuggestions(read_settings(session), price_examples))
