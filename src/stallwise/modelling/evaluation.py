"""Choosing a method on validation rows, and reporting on test rows that neither a fit nor the choice saw."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, Self, TypeVar

from stallwise.errors import TooLittleData
from stallwise.modelling.interface import Analysis, Metrics, Model, Split, Trained
from stallwise.progress import step


class Splittable(Protocol):
    def only(self, *splits: Split) -> Self:
        """The same data, as if only these splits had been observed."""


Rows = TypeVar("Rows", bound=Splittable)
Prediction = TypeVar("Prediction")


@dataclass(frozen=True)
class Method(Generic[Rows, Prediction]):
    """`fit` raises TooLittleData if it cannot learn from the rows."""

    fit: Callable[[Rows], Model]
    predict: Callable[[Model, Rows], Prediction]


class MethodChoice(Analysis[Rows], Generic[Rows, Prediction]):
    """An analysis whose methods are fitted apart, and whose best is then fitted again on all rows."""

    # The one that `auto` falls back on, when there are too few rows to choose, comes first.
    methods: Mapping[str, Method[Rows, Prediction]]

    @abstractmethod
    def evaluate(self, predict: Callable[[Rows], Prediction], seen: Rows, hidden: Rows) -> Metrics:
        """Score a fitted method on the hidden rows. Raises TooLittleData if they are too few to say anything."""

    def candidates(self) -> list[str]:
        """The methods among which `auto` chooses."""
        return [name for name in self.methods if name != self.baseline]

    def refit(self, rows: Rows, chosen: str, candidates: list[str]) -> Model:
        return self.methods[chosen].fit(rows)

    def train(self, rows: Rows, pinned: str | None) -> Trained:
        candidates = [pinned] if pinned else self.candidates()
        chosen, metrics = self._compare(rows, candidates)
        with step(f"{self.name}: fitting on all rows"):
            return Trained(chosen, self.refit(rows, chosen, candidates), metrics)

    def _compare(self, rows: Rows, candidates: list[str]) -> tuple[str, dict[str, Metrics]]:
        has_choice = len(candidates) > 1
        before_test = rows.only("train", "validation")
        training = rows.only("train") if has_choice else before_test
        models: dict[str, Model] = {}

        def scored(name: str, seen: Rows, hidden: Rows) -> Metrics:
            method = self.methods[name]
            with step(f"{self.name}: trying {name} on held-out rows"):
                if name not in models:
                    models[name] = method.fit(training)
                return self.evaluate(partial(method.predict, models[name]), seen, hidden)

        chosen = candidates[0]
        try:
            if has_choice:
                metric, higher_is_better = next(iter(self.metrics.items()))
                validation = rows.only("validation")
                best = max if higher_is_better else min
                chosen = best(candidates, key=lambda name: scored(name, training, validation)[metric])
            test = rows.only("test")
            # The baseline is instant, so it finds out first whether the test rows are too few.
            names = dict.fromkeys([self.baseline, *candidates])
            return chosen, {name: scored(name, before_test, test) for name in names}
        except TooLittleData:
            return chosen, {}
