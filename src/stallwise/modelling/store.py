"""Fitted models in the warehouse."""

from itertools import groupby

from stallwise.modelling.interface import Model
from stallwise.modelling.parts import decode_part, encode_part
from stallwise.warehouse import Session

# DuckDB needs about ten times a BLOB's size to write it.
CHUNK_BYTES = 4 * 2**20


def save_model(state: Session, run_id: int, model: Model) -> None:
    for name, part in model.items():
        part_format, content = encode_part(part)
        for number, start in enumerate(range(0, len(content) or 1, CHUNK_BYTES)):
            state.execute(
                "insert into stallwise_state.stored_models values (?, ?, ?, ?, ?)",
                [run_id, name, part_format, number, content[start : start + CHUNK_BYTES]],
            )


def prune_models(state: Session, kept: int, pinned: list[str]) -> None:
    """Each analysis of each data set keeps its latest models, the one in use and any that is pinned."""
    runs = "stallwise_state.runs inner join stallwise_state.loads using (load_number)"
    state.execute(
        f"""
        delete from stallwise_state.stored_models where run_id in (
            select run_id from {runs} where status in ('fitted', 'kept')
            qualify row_number() over (partition by dataset, analysis order by run_id desc) > ?
            except select max_by(model_run_id, run_id) from {runs} group by dataset, analysis
            except select unnest(?::integer[])
        )
        """,
        [kept, pinned],
    )


def load_model(session: Session, run_id: int) -> Model:
    chunks = session.execute(
        "select part, format, content from stallwise_state.stored_models where run_id = ? order by part, chunk_number",
        [run_id],
    ).fetchall()
    return {
        name: decode_part(part_format, b"".join(chunk[2] for chunk in part_chunks))
        for (name, part_format), part_chunks in groupby(chunks, key=lambda chunk: chunk[:2])
    }
