"""The refit policy: reuse a stored model, or train one and put it to use if it is no worse."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Protocol

import numpy as np

from stallwise.numerics.arrays import Floats
from stallwise.runs.analysis import Analysis, ModelType
from stallwise.runs.snapshot import Snapshot
from stallwise.runs.training import Trained, train
from stallwise.runtime.code_version import digest, module_fingerprint
from stallwise.runtime.database import Relation, data_fingerprint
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
    # Of the method, the settings and the code, and of the memory budget if that sized a sample.
    recipe_fingerprint: str | None = None
    # Lineage.fingerprint.
    lineage_fingerprint: str | None = None
    trained: Trained[Any] | None = None
    snapshot: Snapshot | None = None


@dataclass(frozen=True)
class Lineage:
    # The staged inputs that the fit's tables are made from, by name.
    staged: Mapping[str, Relation]
    # Of the SQL, seeds and settings that make them.
    fingerprint: str = ""


class History(Protocol):
    """One fit's earlier runs on the current data set."""

    def run_in_use(self) -> Run | None:
        """The latest run whose model is still stored."""

    def was_skipped(self) -> bool:
        """Whether the latest run that did not fail was skipped."""

    def last_training(self, data_fingerprint: str | None) -> tuple[Snapshot, timedelta] | None:
        """The snapshot and age of the latest training on these rows, whether or not its model was put to use."""

    def pinned_run(self, run_ids: list[str]) -> Run | None: ...

    def load_model(self, run_id: int, model_type: type[ModelType]) -> ModelType: ...


def decide(analysis: AnyAnalysis, history: History, lineage: Lineage) -> Run:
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

    if settings["is_check"]:
        analysis.read()
        return Run("ready")

    data, recipe, incumbent = data_fingerprint(analysis.inputs), _recipe(analysis), None
    sampled_recipe = digest(recipe, round(analysis.context.memory.bytes, -8))
    is_same_recipe = in_use and in_use.recipe_fingerprint in (recipe, sampled_recipe)
    if in_use and is_same_recipe and settings["refit"] != "always" and not history.was_skipped():
        if in_use.data_fingerprint == data:
            # Whatever changed on the way to these rows made no difference to them.
            return _reused(replace(in_use, lineage_fingerprint=lineage.fingerprint), "nothing changed")
        # The model in use may stay only if it was made in the same way.
        if in_use.lineage_fingerprint == lineage.fingerprint:
            incumbent = in_use
            if why := _why_to_keep(analysis, history, lineage, in_use):
                return _reused(in_use, why)
    with step(f"{analysis.name}: reading the rows"):
        release_memory(analysis.context.session)
        rows = analysis.read()
    release_memory(analysis.context.session)
    trained, notes = train(analysis, rows, analysis.plan(rows)), analysis.context.notes
    recipe = sampled_recipe if notes.is_bound_by_memory else recipe
    run = Run(
        status="fitted",
        reason="; ".join(notes.lines) or None,
        method=trained.method,
        model_version=analysis.model_type.version,
        data_fingerprint=data,
        recipe_fingerprint="provisional" if notes.is_provisional else recipe,
        lineage_fingerprint=lineage.fingerprint,
        trained=trained,
        snapshot=Snapshot.of(lineage.staged, analysis.inputs),
    )
    if incumbent and incumbent.model_run_id:
        incumbent_model = history.load_model(incumbent.model_run_id, analysis.model_type)
        differences = analysis.loss_differences(rows, incumbent_model, trained.model)
        if differences is not None and _is_clearly_worse(differences):
            reason = (
                f"the refit is clearly worse on the {len(differences):,} rows that neither model has seen, so the "
                f"model of run {incumbent.model_run_id} stays in use"
            )
            return replace(run, status="kept", reason=reason, model_run_id=incumbent.model_run_id)
    return run


def _recipe(analysis: AnyAnalysis) -> str:
    code = module_fingerprint(type(analysis).__module__, train.__module__)
    fixed = data_fingerprint(getattr(analysis, name) for name in analysis.fixed_inputs)
    return digest(analysis.pinned_method, analysis.settings, analysis.files, analysis.model_type.version, fixed, code)


def _why_to_keep(analysis: AnyAnalysis, history: History, lineage: Lineage, in_use: Run) -> str | None:
    """Under `refit: auto`, a model stays until it has aged or enough rows have changed."""
    settings, training = analysis.context.settings, history.last_training(in_use.data_fingerprint)
    if settings["refit"] != "auto" or not training:
        return None
    snapshot, age = training
    if age >= timedelta(days=settings["refit_days"]):
        return None
    share = snapshot.changed_share(lineage.staged, analysis.inputs)
    return f"only {share:.1%} of the rows changed" if share < settings["refit_share"] else None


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
