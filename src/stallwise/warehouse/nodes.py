"""What the Python models of an analysis call: `fit` in a fit node, and `score` in a score node."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import pyarrow as pa

from stallwise.runs.context import Context
from stallwise.runs.refit import AnyAnalysis, Run, decide
from stallwise.runs.scorer import RowScorer, Scorer
from stallwise.runtime.code_version import digest, module_fingerprint
from stallwise.runtime.database import Relation, Session, data_fingerprint, has_relation, literal
from stallwise.runtime.engine import Engine, LocalEngine
from stallwise.runtime.errors import TooLittleData, UserError, plain_errors
from stallwise.runtime.memory import MemoryBudget, release_memory
from stallwise.runtime.progress import log, step
from stallwise.runtime.spark import SparkEngine
from stallwise.warehouse.change_gate import require_passed
from stallwise.warehouse.dbt_process import is_dry_run
from stallwise.warehouse.history import StoredHistory, fitted_at, record_run
from stallwise.warehouse.lineage import read_lineage
from stallwise.warehouse.model_store import load_model
from stallwise.warehouse.settings import read_settings
from stallwise.warehouse.text_vectors import StoredVectors

Scores: TypeAlias = pa.RecordBatchReader | Relation

_RUN = pa.schema({"run_id": pa.int64(), "status": pa.string(), "analysis": pa.string(), "model_run_id": pa.int64()})


def open_context(session: Session, build_settings: Relation) -> Context:
    settings = read_settings(build_settings)
    engine: Engine = LocalEngine()
    if settings["engine"] == "spark":
        engine = SparkEngine(settings["spark_address"], settings["spark_folder"])
    return Context(session, settings, engine, MemoryBudget(settings["memory_gb"]), StoredVectors(session))


def fit(analysis: AnyAnalysis) -> pa.Table:
    """Records the run, however it ends. Returns the one row that leads score nodes to the model."""
    if is_dry_run():
        return pa.Table.from_pylist([{"status": "skipped", "analysis": analysis.name}], _RUN)
    started, session, lineage = time.monotonic(), analysis.context.session, read_lineage(analysis)
    with plain_errors():
        require_passed(session, list(lineage.staged))
        try:
            run = decide(analysis, StoredHistory(session, analysis.name), lineage)
        except TooLittleData as reason:
            run = Run("skipped", str(reason))
        except Exception as error:
            reason_text = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            record_run(analysis, Run("failed", reason_text), time.monotonic() - started)
            raise
    run_id, model_run_id = record_run(analysis, run, time.monotonic() - started)
    log.info("%s %s: %s", analysis.name, run.status, _describe(analysis, run))
    return pa.table([[run_id], [run.status], [analysis.name], [model_run_id]], _RUN.names).cast(_RUN)


def _describe(analysis: AnyAnalysis, run: Run) -> str:
    primary, metrics = next(iter(analysis.metrics), ""), run.trained.metrics if run.trained else {}
    scores = ", ".join(f"{method} {values[primary]:.4g}" for method, values in metrics.items())
    return "; ".join(filter(None, [run.method, scores and f"held-out {primary}: {scores}", run.reason]))


def score(this: object, run: Relation, scorer: Scorer[Any]) -> Scores:
    """The scorer's columns and `score_key`, which spares an unchanged table, or a RowScorer's unchanged rows.

    The key is the model's run, a hash of the settings and the code, one of the inputs, and one of a RowScorer's rows.
    `this` is the node's own table, and `run` the fit node's. There are no rows if the fit has no model.
    """
    session, rows = scorer.context.session, [scorer.rows] if isinstance(scorer, RowScorer) else []
    written = pa.schema([*scorer.schema, *[("row_hash", pa.uint64())] * len(rows)])
    schema = written.append(pa.field("score_key", pa.string()))
    [(analysis, run_id)] = run.select("analysis, model_run_id").fetchall()
    if run_id is None:
        return pa.RecordBatchReader.from_batches(schema, [])
    code = module_fingerprint(type(scorer).__module__)
    recipe = f"{run_id}:{digest(fitted_at(session, run_id), scorer.settings, scorer.files, code)}"
    but_for_rows = f"{recipe}:{data_fingerprint(scorer.inputs[len(rows) :])}"
    key, previous = f"{but_for_rows}:{data_fingerprint(rows)}", _previous(session, str(this), schema)
    previous_key = "" if previous is None else _key_of(previous) or ""
    if previous is not None and previous_key == key:
        return previous
    release_memory(session)
    kept = None
    with plain_errors(), step(f"{analysis}: preparing to score"):
        model = load_model(session, run_id, scorer.model_type)
        if isinstance(scorer, RowScorer) and previous_key.startswith(but_for_rows) and scorer.scores_rows_apart(model):
            scorer, kept = _without_scored_rows(scorer, str(this))
        if previous is None:
            tables = scorer.results(model)
        else:
            tables = (scorer.updated if previous_key.startswith(recipe) else scorer.rescored)(model, previous)

    def batches() -> Iterable[pa.RecordBatch]:
        with plain_errors(), step(f"{analysis}: scoring"):
            for table in tables:
                keyed = table.select(written.names).append_column("score_key", pa.repeat(key, len(table)))
                yield from keyed.cast(schema).to_batches()

    scores = pa.RecordBatchReader.from_batches(schema, batches())
    if kept is None:
        return scores
    session.register("new_scores", scores)
    return session.sql(f"select * replace ({literal(key)} as score_key) from ({kept}) union all from new_scores")


def _without_scored_rows(scorer: RowScorer[Any], previous: str) -> tuple[RowScorer[Any], str]:
    """A scorer of the new and changed rows, and a query of the earlier results of the others."""
    rows, same = f"({scorer.hashed_rows.sql_query()})", f"using ({scorer.id_column}, row_hash)"
    changed = scorer.context.session.sql(f"select * exclude (row_hash) from {rows} anti join {previous} {same}")
    return replace(scorer, rows=changed), f"from {previous} semi join {rows} {same}"


def _key_of(scores: Relation) -> str | None:
    return next((key for (key,) in scores.select("score_key").limit(1).fetchall()), None)


def scoring_run(scores: Relation) -> int | None:
    """The run whose model gave a score node's table, unless that is empty."""
    return int(key.partition(":")[0]) if (key := _key_of(scores)) else None


def _previous(session: Session, table: str, schema: pa.Schema) -> Relation | None:
    previous = session.sql(f"from {table}") if has_relation(session, table) else None
    return previous if previous is not None and previous.columns == schema.names else None
