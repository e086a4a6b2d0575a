"""What a fit node does, for any analysis: reuse a stored model, or train one and put it to use if it is no worse."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from stallwise.arrays import Floats
from stallwise.code_version import code_fingerprint, digest
from stallwise.engines.batches import use_engine
from stallwise.engines.memory import release_memory, use_memory
from stallwise.errors import TooLittleData, UserError
from stallwise.modelling.history import Run, pinned_run, record, run_in_use
from stallwise.modelling.interface import Analysis
from stallwise.modelling.samples import take_sample_notes
from stallwise.modelling.store import load_model
from stallwise.progress import log, step
from stallwise.warehouse import Session, Settings, data_fingerprint, plain_errors, read_settings

SCHEMA = pa.schema({"run_id": pa.int64(), "status": pa.string(), "analysis": pa.string(), "model_run_id": pa.int64()})
# A refit is turned down on at least this many new rows, and at this many standard errors.
MIN_NEW_ROWS, CLEARLY_WORSE = 30, 3.0


def fit(session: Session, analysis: Analysis[Any]) -> pa.Table:
    """Returns the one row that leads score nodes to the model."""
    started, settings = time.monotonic(), read_settings(session)
    use_engine(settings)
    use_memory(settings)
    with plain_errors():
        try:
            run = _decide(session, analysis, settings)
        except TooLittleData as reason:
            run = Run("skipped", str(reason))
        except Exception as error:
            reason_text = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            record(session, analysis, Run("failed", reason_text), time.monotonic() - started, settings)
            raise
    run_id, model_run_id = record(session, analysis, run, time.monotonic() - started, settings)
    primary = next(iter(analysis.metrics), "")
    scores = ", ".join(f"{method} {metrics[primary]:.4g}" for method, metrics in run.metrics.items())
    details = [run.method, scores and f"held-out {primary}: {scores}", run.reason]
    log.info("%s %s: %s", analysis.name, run.status, "; ".join(filter(None, details)))
    return pa.table([[run_id], [run.status], [analysis.name], [model_run_id]], SCHEMA.names).cast(SCHEMA)


def _decide(session: Session, analysis: Analysis[Any], settings: Settings) -> Run:
    method_setting = f"{analysis.name.partition('.')[0]}_method"
    if settings[method_setting] == "none":
        return Run("skipped", f"{method_setting} is none")
    if pinned := pinned_run(session, analysis.name, settings["pinned_runs"]):
        return _reused(pinned, "pinned_runs names a model")
    in_use = run_in_use(session, analysis.name)
    if settings["refit"] == "never" and not settings["is_check"]:
        if not in_use:
            return Run("skipped", "refit is never, and there is no stored model")
        return _reused(in_use, "refit is never")

    method = settings[method_setting] if settings[method_setting] in analysis.methods else None
    data, recipe = data_fingerprint(analysis.inputs), digest(method, analysis.settings, code_fingerprint())
    is_gated = in_use and in_use.recipe_fingerprint == recipe and settings["refit"] == "on_change"
    if in_use and is_gated and in_use.data_fingerprint == data:
        return _reused(in_use, "nothing changed")
    take_sample_notes()
    with step(f"{analysis.name}: reading the rows"):
        release_memory(session)
        rows = analysis.read()
    if settings["is_check"]:
        return Run("ready")
    with step(f"{analysis.name}: fitting"):
        release_memory(session)
        trained = analysis.train(rows, method)
    notes = [trained.model.get("note"), *take_sample_notes()]
    notes += [None if trained.metrics or not analysis.metrics else "no held-out metrics"]
    note = "; ".join(filter(None, notes)) or None
    # A fit that lacked a download is not to be reused, since the next build may have it.
    recipe = "provisional" if "provisional" in trained.model else recipe
    run = Run("fitted", note, trained.method, None, data, recipe, trained.model, trained.metrics)
    if in_use and in_use.model_run_id and is_gated:
        extra = analysis.extra_losses(rows, load_model(session, in_use.model_run_id), trained.model)
        if extra is not None and _is_clearly_worse(extra):
            reason = (
                f"the refit is clearly worse on the {len(extra):,} rows that neither model has seen, so the model of "
                f"run {in_use.model_run_id} stays in use"
            )
            return replace(run, status="kept", reason=reason, model_run_id=in_use.model_run_id)
    return run


def _reused(run: Run, why: str) -> Run:
    return replace(run, status="reused", reason=f"{why}, so run {run.model_run_id} serves")


def _is_clearly_worse(extra_losses: Floats) -> bool:
    count = len(extra_losses)
    return count >= MIN_NEW_ROWS and bool(extra_losses.mean() > CLEARLY_WORSE * extra_losses.std() / np.sqrt(count))
