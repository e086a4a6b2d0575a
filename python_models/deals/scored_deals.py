from typing import Any

import pyarrow as pa

from stallwise.deals.analysis import BATCH_ROWS, SCHEMA, deal_probabilities
from stallwise.modelling.runs import score
from stallwise.warehouse import Session, stream


def model(dbt: Any, session: Session) -> pa.RecordBatchReader:
    run = dbt.ref("fit_deals")
    features = dbt.ref("int_deal_features")
    batches = stream(session, features, BATCH_ROWS)
    return score(session, run, SCHEMA, lambda method, stored: deal_probabilities(method, stored, batches))
