"""What a fit node and a score node do, for any analysis."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pyarrow as pa

from stallwise.errors import TooLittleData, UserError
from stallwise.modelling.evaluation import evaluate_methods
from stallwise.modelling.interface import Analysis, Metrics, Model, Prediction, Rows
from stallwise.modelling.store import load_model, save_model
from stallwise.progress import log, step
from stallwise.warehouse import Relation, Session, plain_errors, read_settings, state_transaction


@dataclass(frozen=True)
class Outcome:
    status: str
    reason: str | None = None
    method: str | None = None
    model: Model = field(default_factory=dict)
    metrics: dict[str, Metrics] = field(default_factory=dict)


def fit(session: Session, analysis: Analysis[Rows, Prediction]) -> pa.Table:
    """Evaluate, choose, refit on every row and store. Returns the one row that leads score nodes to the model."""
    started = time.monotonic()
    with plain_errors():
        try:
            settings = read_settings(session)
            outcome = fit_analysis(analysis, settings[f"{analysis.name}_method"], settings["is_check"])
        except Exception as error:
            reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            _record(session, analysis, Outcome("failed", reason), started)
            raise
    run_id = _record(session, analysis, outcome, started)
    return pa.table({"run_id": [run_id], "status": [outcome.status], "method": pa.array([outcome.method], pa.string())})


def fit_analysis(analysis: Analysis[Rows, Prediction], pinned: str = "auto", is_check: bool = False) -> Outcome:
    if pinned == "none":
        return Outcome("skipped", f"{analysis.name}_method is none")
    try:
        with step(f"{analysis.name}: reading the rows"):
            rows = analysis.read()
        if is_check:
            return Outcome("ready")
        evaluation = evaluate_methods(analysis, rows, analysis.candidates() if pinned == "auto" else [pinned])
        with step(f"{analysis.name}: fitting {evaluation.chosen} on all rows"):
            model = analysis.methods[evaluation.chosen].fit(rows)
    except TooLittleData as reason:
        return Outcome("skipped", str(reason))
    notes = [model.get("note"), None if evaluation.test_metrics else "too few rows for held-out metrics"]
    return Outcome("fitted", "; ".join(filter(None, notes)) or None, evaluation.chosen, model, evaluation.test_metrics)


def score(
    session: Session, run: Relation, schema: pa.Schema, results: Callable[[str, Model], Iterable[pa.Table]]
) -> pa.RecordBatchReader:
    """Stream the tables that `results` makes from a run's method and stored model: none, if the fit was skipped."""
    [(run_id, status, method)] = run.select("run_id, status, method").fetchall()
    if status in ("skipped", "ready"):
        return pa.RecordBatchReader.from_batches(schema, [])
    [(analysis,)] = session.execute("select analysis from stallwise_state.runs where run_id = ?", [run_id]).fetchall()
    with step(f"{analysis}: preparing to score"):
        tables = results(method, load_model(session, run_id))

    def batches() -> Iterable[pa.RecordBatch]:
        with step(f"{analysis}: scoring"):
            for table in tables:
                yield from table.select(schema.names).cast(schema).to_batches()

    return pa.RecordBatchReader.from_batches(schema, batches())


def _record(session: Session, analysis: Analysis[Rows, Prediction], outcome: Outcome, started: float) -> int:
    primary = next(iter(analysis.metrics))
    with state_transaction(session) as state:
        [(run_id,)] = state.execute(
            """
            insert into stallwise_state.runs
            select
                (select coalesce(max(run_id), 0) + 1 from stallwise_state.runs),
                (select max(load_number) from stallwise_state.loads),
                ?, ?, ?, ?, ?, now() at time zone 'UTC'
            returning run_id
            """,
            [analysis.name, outcome.method, outcome.status, outcome.reason, time.monotonic() - started],
        ).fetchall()
        for method, metrics in outcome.metrics.items():
            for metric, value in metrics.items():
                flags = [method == outcome.method, method == analysis.baseline, metric == primary]
                state.execute(
                    "insert into stallwise_state.metrics values (?, ?, ?, ?, ?, ?, ?, ?)",
                    [run_id, method, metric, float(value), *flags, analysis.metrics[metric]],
                )
        save_model(state, run_id, outcome.model)
    scores = ", ".join(f"{method} {metrics[primary]:.4g}" for method, metrics in outcome.metrics.items())
    details = [outcome.method, scores and f"held-out {primary}: {scores}", outcome.reason]
    log.info("%s %s: %s", analysis.name, outcome.status, "; ".join(filter(None, details)))
    return run_id
