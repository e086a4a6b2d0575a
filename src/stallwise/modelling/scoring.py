"""What a score node does, for any analysis: stream a stored model's results, unless the table holds them already."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import duckdb
import pyarrow as pa

from stallwise.code_version import code_fingerprint, digest
from stallwise.engines.batches import use_engine
from stallwise.engines.memory import batch_rows, release_memory, use_memory
from stallwise.modelling.interface import Model
from stallwise.modelling.store import load_model
from stallwise.progress import step
from stallwise.warehouse import Relation, Session, Settings, data_fingerprint, plain_errors, read_settings, stream

Scores: TypeAlias = pa.RecordBatchReader | Relation


@dataclass(frozen=True)
class Scoring:
    """What `results` works from."""

    model: Model
    inputs: Sequence[Relation]
    settings: Settings
    session: Session
    # The node's table as the last build left it, if there is one.
    earlier: Relation | None

    def batches(self, rows: int) -> Iterable[pa.Table]:
        """Of the first input. Call it at once: the session is busy while the results are written."""
        return stream(self.session, self.inputs[0], batch_rows(rows))


@dataclass(frozen=True)
class Scorer:
    schema: pa.Schema
    results: Callable[[Scoring], Iterable[pa.Table]]
    setting_names: tuple[str, ...] = ()


def score(session: Session, this: object, scorer: Scorer, run: Relation, *inputs: Relation) -> Scores:
    """The scorer's columns and `score_key`, a hash of all that they depend on. No rows if the fit has no model."""
    schema = scorer.schema.append(pa.field("score_key", pa.string()))
    [(analysis, model_run_id)] = run.select("analysis, model_run_id").fetchall()
    if model_run_id is None:
        return pa.RecordBatchReader.from_batches(schema, [])
    all_settings = read_settings(session)
    settings = {name: all_settings[name] for name in scorer.setting_names}
    fitted_at = session.execute("select run_at from stallwise_state.runs where run_id = ?", [model_run_id]).fetchall()
    key = digest(model_run_id, fitted_at, data_fingerprint(inputs), settings, code_fingerprint())
    earlier = _earlier(session, str(this), schema)
    if earlier is not None and earlier.select("score_key").limit(1).fetchall() == [(key,)]:
        return earlier
    use_engine(all_settings)
    use_memory(all_settings)
    release_memory(session)
    with plain_errors(), step(f"{analysis}: preparing to score"):
        tables = scorer.results(Scoring(load_model(session, model_run_id), inputs, settings, session, earlier))

    def batches() -> Iterable[pa.RecordBatch]:
        with plain_errors(), step(f"{analysis}: scoring"):
            for table in tables:
                keyed = table.select(scorer.schema.names).append_column("score_key", pa.repeat(key, len(table)))
                yield from keyed.cast(schema).to_batches()

    return pa.RecordBatchReader.from_batches(schema, batches())


def _earlier(session: Session, table: str, schema: pa.Schema) -> Relation | None:
    # A failed lookup would end the transaction that dbt has open on the session.
    with session.cursor() as cursor:
        try:
            columns = cursor.sql(f"from {table}").columns
        except duckdb.CatalogException:
            return None
    return session.sql(f"from {table}") if columns == schema.names else None


def columns(**types: str) -> pa.Schema:
    """`columns(string="a b", float64="c")` is a schema of a and b as text and c as a number."""
    return pa.schema({name: pa.type_for_alias(kind) for kind, names in types.items() for name in names.split()})
