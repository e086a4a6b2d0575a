"""Choosing a method on validation rows, and reporting on test rows that neither a fit nor the choice saw."""

from dataclasses import dataclass
from functools import partial

from stallwise.errors import TooLittleData
from stallwise.modelling.interface import Analysis, Metrics, Model, Prediction, Rows
from stallwise.progress import step


@dataclass(frozen=True)
class Evaluation:
    chosen: str
    # By method. Empty when there were too few rows to hold some out.
    test_metrics: dict[str, Metrics]


def evaluate_methods(analysis: Analysis[Rows, Prediction], rows: Rows, candidates: list[str]) -> Evaluation:
    has_choice = len(candidates) > 1
    before_test = rows.only("train", "validation")
    training = rows.only("train") if has_choice else before_test
    models: dict[str, Model] = {}

    def scored(name: str, seen: Rows, hidden: Rows) -> Metrics:
        method = analysis.methods[name]
        with step(f"{analysis.name}: trying {name} on held-out rows"):
            if name not in models:
                models[name] = method.fit(training)
            return analysis.evaluate(partial(method.predict, models[name]), seen, hidden)

    chosen = candidates[0]
    try:
        if has_choice:
            metric, higher_is_better = next(iter(analysis.metrics.items()))
            validation = rows.only("validation")
            best = max if higher_is_better else min
            chosen = best(candidates, key=lambda name: scored(name, training, validation)[metric])
        test = rows.only("test")
        # The baseline is instant, so it finds out first whether the test rows are too few.
        names = dict.fromkeys([analysis.baseline, *candidates])
        return Evaluation(chosen, {name: scored(name, before_test, test) for name in names})
    except TooLittleData:
        return Evaluation(chosen, {})
