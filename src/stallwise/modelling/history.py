"""The log of runs in the state, and the stored models that it leads to."""

import json
from dataclasses import dataclass, field
from typing import Any

from stallwise.code_version import library_versions
from stallwise.modelling.interface import Analysis, Metrics, Model
from stallwise.modelling.store import prune_models, save_model
from stallwise.warehouse import Session, Settings, state_transaction

_OWN_RUNS = """
    stallwise_state.runs inner join stallwise_state.loads using (load_number)
    where analysis = ? and dataset = (select max_by(dataset, load_number) from stallwise_state.loads)
"""


@dataclass(frozen=True)
class Run:
    status: str
    reason: str | None = None
    method: str | None = None
    # The run whose stored model serves. None for a run that serves its own, until it is recorded.
    model_run_id: int | None = None
    data_fingerprint: str | None = None
    recipe_fingerprint: str | None = None
    model: Model = field(default_factory=dict)
    metrics: dict[str, Metrics] = field(default_factory=dict)


def run_in_use(session: Session, analysis: str) -> Run | None:
    """The latest run on this data set that had a model which this release can score with."""
    return _first_run(session, analysis, "true", [])


def pinned_run(session: Session, analysis: str, run_ids: list[str]) -> Run | None:
    return _first_run(session, analysis, "list_contains(?::integer[], run_id)", [run_ids], "run_id")


def _first_run(
    session: Session, analysis: str, condition: str, values: list[Any], model_run: str = "model_run_id"
) -> Run | None:
    query = f"""
        select status, reason, method, {model_run}, data_fingerprint, recipe_fingerprint
        from {_OWN_RUNS} and {condition}
            and format_version = (from stallwise_state.format)
            and {model_run} in (select run_id from stallwise_state.stored_models)
        order by run_id desc limit 1
    """
    return next((Run(*row) for row in session.execute(query, [analysis, *values]).fetchall()), None)


def record(session: Session, analysis: Analysis[Any], run: Run, seconds: float, settings: Settings) -> tuple[int, Any]:
    """Returns the run's id, and that of the run whose model serves."""
    primary = next(iter(analysis.metrics), "")
    with state_transaction(session) as state:
        [(run_id,)] = state.execute("select coalesce(max(run_id), 0) + 1 from stallwise_state.runs").fetchall()
        model_run_id = run_id if run.status == "fitted" else run.model_run_id
        state.execute(
            """
            insert into stallwise_state.runs
            select
                ?, (select max(load_number) from stallwise_state.loads), ?, ?, ?, ?, ?, now() at time zone 'UTC',
                ?, ?, ?, (from stallwise_state.format), ?
            """,
            [
                *(run_id, analysis.name, run.method, run.status, run.reason, seconds, model_run_id),
                *(run.data_fingerprint, run.recipe_fingerprint, json.dumps(library_versions()) if run.model else None),
            ],
        )
        roles = {method: (method == run.method, method == analysis.baseline) for method in run.metrics}
        rows = [
            [run_id, method, metric, float(value), *roles[method], metric == primary, analysis.metrics[metric]]
            for method, metrics in run.metrics.items()
            for metric, value in metrics.items()
        ]
        if rows:
            state.executemany("insert into stallwise_state.metrics values (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        if run.model:
            save_model(state, run_id, run.model)
            prune_models(state, settings["kept_models"], settings["pinned_runs"])
    return run_id, model_run_id
