"""The steps of every fit, with the one rule by which a method is chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np

from stallwise.runs.analysis import Analysis, Metrics, ModelType, Plan, PlanType, Rows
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
    with step(f"{analysis.name}: fitting {chosen}"):
        model = comparison.fit(chosen)
    metrics = comparison.test_metrics if chosen in comparison.test_metrics else {}
    if analysis.metrics and not metrics:
        analysis.context.notes.add("no held-out metrics")
    return Trained(chosen, model, plan, metrics)


def choose_method(methods: Sequence[str], losses: Mapping[str, float], margin: float) -> str:
    """The first method that was measured, unless the best one's loss is lower by more than `margin` of its own."""
    measured = [method for method in methods if method in losses]
    if not measured:
        return methods[0]
    default, best = measured[0], min(measured, key=losses.__getitem__)
    return best if losses[best] < losses[default] * (1 - margin * np.sign(losses[default])) else default
