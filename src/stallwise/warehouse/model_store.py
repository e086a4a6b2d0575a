"""Fitted models in the warehouse."""

from dataclasses import fields
from itertools import groupby

import numpy as np
import pyarrow as pa

from stallwise.runs.analysis import Model, ModelType
from stallwise.runtime.database import Session
from stallwise.runtime.errors import UserError
from stallwise.runtime.serialization import Part, from_parts, to_parts

# DuckDB reads 2,048 rows at a time, so with larger chunks loading a small model would read the large ones beside it.
CHUNK_BYTES = 2**14
# At a time, since an Arrow array holds at most 2 GB.
READ_CHUNKS = 256
_CHUNKS = pa.schema({"part": pa.string(), "format": pa.string(), "number": pa.int32(), "content": pa.large_binary()})


def save_model(state: Session, run_id: int, model: Model) -> None:
    parts = (_chunks(name, part) for name, part in to_parts(model))
    state.register("chunks", pa.RecordBatchReader.from_batches(_CHUNKS, parts))
    state.execute("insert into stallwise_state.stored_models select ?, * from chunks", [run_id])


def _chunks(name: str, part: Part) -> pa.RecordBatch:
    offsets = np.append(np.arange(0, len(part.content) or 1, CHUNK_BYTES), len(part.content))
    count, buffers = len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(part.content)]
    contents = pa.Array.from_buffers(pa.large_binary(), count, buffers)
    return pa.record_batch([[name] * count, [part.format] * count, range(count), contents], _CHUNKS)


def load_model(session: Session, run_id: int, model_type: type[ModelType]) -> ModelType:
    return from_parts(model_type, stored_parts(session, run_id, [field.name for field in fields(model_type)]))


def stored_parts(session: Session, run_id: int, field_names: list[str] | None = None) -> dict[str, Part]:
    """Of these fields of the model, or of all."""
    chunks = session.sql(
        """
        select part, format, chunk_number, content from stallwise_state.stored_models
        where run_id = ? and coalesce(list_contains(?::varchar[], split_part(part, '/', 1)), true)
        """,
        params=[run_id, field_names],
    ).to_arrow_table(READ_CHUNKS)
    # Sorting them in SQL would copy a large model several times.
    places = sorted(zip(*chunks.drop_columns("content").to_pydict().values(), range(len(chunks)), strict=True))
    contents = [content.as_buffer() for content in chunks["content"]]
    return {
        name: Part(part_format, b"".join(contents[place[-1]] for place in of_part))
        for (name, part_format), of_part in groupby(places, key=lambda place: place[:2])
    }


def prune_models(state: Session, kept: int, pinned: list[str]) -> None:
    """Each analysis of each data set keeps its latest models, the one in use and any that is pinned."""
    runs = "stallwise_state.runs inner join stallwise_state.loads using (load_number)"
    state.execute(
        f"""
        delete from stallwise_state.stored_models where run_id in (
            select run_id from {runs} where status in ('fitted', 'kept')
            qualify row_number() over (partition by dataset, analysis, model_version order by run_id desc) > ?
            except select max_by(model_run_id, run_id) from {runs} group by dataset, analysis
            except select unnest(?::integer[])
        )
        """,
        [kept, pinned],
    )
    state.execute(
        "update stallwise_state.runs set snapshot = null "
        "where snapshot is not null and run_id not in (select run_id from stallwise_state.stored_models)"
    )


def require_stored(session: Session, pinned: list[str]) -> None:
    stored = session.execute("select distinct run_id::varchar from stallwise_state.stored_models").fetchall()
    for run_id in pinned:
        if (run_id,) not in stored:
            raise UserError(
                f"pinned_runs names {run_id}, which has no stored model. "
                "Choose a run_id from model_runs where is_stored."
            )
