"""The outputs of pretrained models in the state, by model and text."""

from dataclasses import dataclass

import pyarrow as pa

from stallwise.runtime.database import Session
from stallwise.warehouse.state import state_transaction


@dataclass(frozen=True)
class StoredVectors:
    session: Session

    def find(self, key: str, hashes: pa.Array) -> pa.Table:
        with state_transaction(self.session) as state:
            state.register("wanted", pa.table({"text_hash": hashes}))
            rows = "from stallwise_state.text_vectors semi join wanted using (text_hash) where model = ?"
            return state.sql(f"select text_hash, vector {rows}", params=[key]).to_arrow_table()

    def save(self, key: str, vectors: pa.Table) -> None:
        with state_transaction(self.session) as state:
            state.register("computed", vectors)
            state.execute("insert into stallwise_state.text_vectors select ?, * from computed", [key])

    def keep_only(self, key: str, hashes: pa.Array) -> None:
        with state_transaction(self.session) as state:
            state.register("wanted", pa.table({"text_hash": hashes}))
            state.execute(
                "delete from stallwise_state.text_vectors where split_part(model, '/', 1) = split_part($1, '/', 1) "
                "and (model != $1 or text_hash not in (from wanted))",
                [key],
            )
