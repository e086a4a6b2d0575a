"""The steps of every fit, with the one rule by which a method is chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from stallwise.runs.analysis import Analysis, Comparison, Metrics, ModelType, Plan, PlanType, Rows
from stallwise.runs.evidence import Verdict
from stallwise.runtime.errors import TooLittleData
from stallwise.runtime.progress import step


@dataclass(frozen=True)
class Trained(Generic[ModelType]):
    method: str
    model: ModelType
    plan: Plan
    metrics: Mapping[str, Metrics]


def train(analysis: Analysis[Rows, PlanType, ModelType], rows: Rows, plan: PlanType) -> Trained[ModelType]:
    methods = [analysis.pinned_method] if analysis.pinned_method else analysis.candidates(rows, plan)
    with step(f"{analysis.name}: trying methods on held-out rows"):
        comparison = analysis.compare(rows, plan, methods)
    chosen = choose_method(methods, comparison.validation_losses, analysis.margin)
    if analysis.predicts and comparison.is_learned and chosen != analysis.baseline:
        chosen = _if_better_than_baseline(analysis, comparison, chosen)
    with step(f"{analysis.name}: fitting {chosen}"):
        model = comparison.fit(chosen)
    metrics = comparison.test_metrics if chosen in comparison.test_metrics else {}
    if analysis.metrics and not metrics:
        analysis.context.notes.add("no held-out metrics")
    return Trained(chosen, model, plan, metrics)


def _if_better_than_baseline(analysis: Analysis[Any, Any, Any], comparison: Comparison[Any], chosen: str) -> str:
    """A method that is shown to be no better gives way to the baseline, if that is a method, or else to nothing."""
    gain = comparison.gain(chosen)
    verdict = gain.verdict if gain else Verdict.TOO_FEW_ROWS
    if verdict is Verdict.TOO_FEW_ROWS:
        analysis.context.notes.add(f"too few held-out rows to tell whether it is better than {analysis.baseline}")
    if verdict is not Verdict.NO_BETTER:
        return chosen
    primary, metrics = next(iter(analysis.metrics)), comparison.test_metrics
    reason = f"on held-out rows {chosen} is no better than {analysis.baseline}"
    if chosen in metrics:
        reason += f" ({primary} {metrics[chosen][primary]:.3g} against {metrics[analysis.baseline][primary]:.3g})"
    if analysis.baseline not in analysis.methods:
        raise TooLittleData(f"{reason}, so the data shows no signal to publish")
    analysis.context.notes.add(reason)
    return analysis.baseline


def choose_method(methods: Sequence[str], losses: Mapping[str, float], margin: float) -> str:
    """The first method that was measured, unless the best one's loss is lower by more than `margin` of its own."""
    measured = [method for method in methods if method in losses]
    if not measured:
        return methods[0]
    default, best = measured[0], min(measured, key=losses.__getitem__)
    return best if losses[best] < losses[default] * (1 - margin * np.sign(losses[default])) else default
