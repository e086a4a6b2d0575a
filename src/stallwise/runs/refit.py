"""The refit policy: reuse a stored model, or train one and put it to use if it is no worse."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from stallwise.numerics.arrays import Floats
from stallwise.runs.analysis import Analysis, ModelType
from stallwise.runs.training import Trained, train
from stallwise.runtime.code_version import code_fingerprint, digest
from stallwise.runtime.database import data_fingerprint
from stallwise.runtime.errors import UserError
from stallwise.runtime.memory import release_memory
from stallwise.runtime.progress import step

# A refit is turned down on at least this many new rows, and at this many standard errors.
MIN_NEW_ROWS, CLEARLY_WORSE = 30, 3.0

AnyAnalysis = Analysis[Any, Any, Any]


@dataclass(frozen=True)
class Run:
    status: str
    reason: str | None = None
    method: str | None = None
    # The run whose stored model serves. None for a run that serves its own, until it is recorded.
    model_run_id: int | None = None
    model_version: int | None = None
    data_fingerprint: str | None = None
    # Of the method, the settings and the code.
    recipe_fingerprint: str | None = None
    trained: Trained[Any] | None = None


class History(Protocol):
    """One fit's earlier runs on the current data set."""

    def run_in_use(self) -> Run | None:
        """The latest run whose model is still stored."""

    def pinned_run(self, run_ids: list[str]) -> Run | None: ...

    def load_model(self, run_id: int, model_type: type[ModelType]) -> ModelType: ...


def decide(analysis: AnyAnalysis, history: History) -> Run:
    settings = analysis.context.settings
    if settings[analysis.method_setting] == "none":
        return Run("skipped", f"{analysis.method_setting} is none")
    if pinned := history.pinned_run(settings["pinned_runs"]):
        _require_current(analysis, pinned, "Take it out of pinned_runs and build once, then pin the new run.")
        return _reused(pinned, "pinned_runs names a model")
    in_use = history.run_in_use()
    if settings["refit"] == "never" and not settings["is_check"]:
        if not in_use:
            return Run("skipped", "refit is never, and there is no stored model")
        _require_current(analysis, in_use, "Build once without refit: never.")
        return _reused(in_use, "refit is never")

    data = data_fingerprint(analysis.inputs)
    recipe = digest(analysis.pinned_method, analysis.settings, analysis.model_type.version, code_fingerprint())
    # The model in use is a rival only if it was made in the same way.
    rival = in_use if in_use and in_use.recipe_fingerprint == recipe and settings["refit"] == "on_change" else None
    if rival and rival.data_fingerprint == data:
        return _reused(rival, "nothing changed")
    with step(f"{analysis.name}: reading the rows"):
        release_memory(analysis.context.session)
        rows = analysis.read()
    if settings["is_check"]:
        return Run("ready")
    release_memory(analysis.context.session)
    trained, notes = train(analysis, rows, analysis.plan(rows)), analysis.context.notes
    run = Run(
        status="fitted",
        reason="; ".join(notes.lines) or None,
        method=trained.method,
        model_version=analysis.model_type.version,
        data_fingerprint=data,
        recipe_fingerprint="provisional" if notes.is_provisional else recipe,
        trained=trained,
    )
    if rival and rival.model_run_id:
        rival_model = history.load_model(rival.model_run_id, analysis.model_type)
        differences = analysis.loss_differences(rows, rival_model, trained.model)
        if differences is not None and _is_clearly_worse(differences):
            reason = (
                f"the refit is clearly worse on the {len(differences):,} rows that neither model has seen, so the "
                f"model of run {rival.model_run_id} stays in use"
            )
            return replace(run, status="kept", reason=reason, model_run_id=rival.model_run_id)
    return run


def _require_current(analysis: AnyAnalysis, run: Run, upgrade_step: str) -> None:
    if run.model_version != analysis.model_type.version:
        raise UserError(
            f"The stored model of run {run.model_run_id} ({analysis.name}) is from another release, and this one "
            f"cannot score with it. {upgrade_step}"
        )


def _reused(run: Run, why: str) -> Run:
    return replace(run, status="reused", reason=f"{why}, so run {run.model_run_id} serves")


def _is_clearly_worse(differences: Floats) -> bool:
    """A paired z-test."""
    count = len(differences)
    return count >= MIN_NEW_ROWS and bool(differences.mean() > CLEARLY_WORSE * differences.std() / np.sqrt(count))
