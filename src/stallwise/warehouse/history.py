"""The log of runs in the state, and the stored models that it leads to."""

import json
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from stallwise.runs.analysis import ModelType
from stallwise.runs.refit import AnyAnalysis, Run
from stallwise.runs.snapshot import RowSample, Snapshot
from stallwise.runs.training import Trained
from stallwise.runtime.code_version import library_versions
from stallwise.runtime.database import Session
from stallwise.warehouse.model_store import load_model, prune_models, save_model
from stallwise.warehouse.state import FORMAT_VERSION, state_transaction

_OWN_RUNS = """
    stallwise_state.runs inner join stallwise_state.loads using (load_number)
    where analysis = ? and dataset = (select dataset from stallwise_state.latest_load)
"""


@dataclass(frozen=True)
class StoredHistory:
    session: Session
    analysis: str

    def run_in_use(self) -> Run | None:
        return self._latest("model_run_id", "true", [])

    def was_skipped(self) -> bool:
        query = f"select max_by(status, run_id) from {_OWN_RUNS} and status != 'failed'"
        return self.session.execute(query, [self.analysis]).fetchall() == [("skipped",)]

    def last_training(self, data_fingerprint: str | None) -> tuple[Snapshot, timedelta] | None:
        query = f"""
            select snapshot, (now() at time zone 'UTC') - run_at from {_OWN_RUNS}
                and data_fingerprint = ? and snapshot is not null
            order by run_id desc limit 1
        """
        for text, age in self.session.execute(query, [self.analysis, data_fingerprint]).fetchall():
            stored = json.loads(text)
            samples = {name: RowSample(**sample) for name, sample in stored["samples"].items()}
            return Snapshot(samples, stored["row_counts"]), age
        return None

    def pinned_run(self, run_ids: list[str]) -> Run | None:
        return self._latest("run_id", "list_contains(?::integer[], run_id)", [run_ids])

    def load_model(self, run_id: int, model_type: type[ModelType]) -> ModelType:
        return load_model(self.session, run_id, model_type)

    def _latest(self, model_run: str, condition: str, values: list[Any]) -> Run | None:
        query = f"""
            select
                status, reason, method, {model_run}, model_version, data_fingerprint, recipe_fingerprint,
                lineage_fingerprint
            from {_OWN_RUNS} and {condition} and {model_run} in (select run_id from stallwise_state.stored_models)
            order by run_id desc limit 1
        """
        return next((Run(*row) for row in self.session.execute(query, [self.analysis, *values]).fetchall()), None)


def fitted_at(session: Session, run_id: int) -> Any:
    return session.execute("select run_at from stallwise_state.runs where run_id = ?", [run_id]).fetchall()[0][0]


def record_run(analysis: AnyAnalysis, run: Run, seconds: float) -> tuple[int, int | None]:
    """Returns the run's id, and that of the run whose model serves."""
    settings = analysis.context.settings
    with state_transaction(analysis.context.session) as state:
        [(run_id,)] = state.execute("select coalesce(max(run_id), 0) + 1 from stallwise_state.runs").fetchall()
        model_run_id = run_id if run.status == "fitted" else run.model_run_id
        row = {
            "run_id": run_id,
            "analysis": analysis.name,
            "method": run.method,
            "status": run.status,
            "reason": run.reason,
            "seconds": seconds,
            "model_run_id": model_run_id,
            "model_version": run.model_version,
            "data_fingerprint": run.data_fingerprint,
            "recipe_fingerprint": run.recipe_fingerprint,
            "lineage_fingerprint": run.lineage_fingerprint,
            "snapshot": run.snapshot and json.dumps(asdict(run.snapshot)),
            "format_version": FORMAT_VERSION,
            "library_versions": run.trained and json.dumps(library_versions()),
            "plan": run.trained and json.dumps(asdict(run.trained.plan)),
        }
        state.execute(
            "insert into stallwise_state.runs by name "
            "select unnest(?), load_number, now() at time zone 'UTC' as run_at from stallwise_state.latest_load",
            [row],
        )
        if run.trained:
            _record_metrics(state, run_id, analysis, run.trained)
            save_model(state, run_id, run.trained.model)
            prune_models(state, settings["kept_models"], settings["pinned_runs"])
    return run_id, model_run_id


def _record_metrics(state: Session, run_id: int, analysis: AnyAnalysis, trained: Trained[Any]) -> None:
    primary = next(iter(analysis.metrics), "")
    for method, metrics in trained.metrics.items():
        is_chosen, is_baseline = method == trained.method, method == analysis.baseline
        for name, value in metrics.items():
            state.execute(
                "insert into stallwise_state.metrics values (?, ?, ?, ?, ?, ?, ?, ?)",
                [run_id, method, name, float(value), is_chosen, is_baseline, name == primary, analysis.metrics[name]],
            )
