"""The shape of an analysis: a few methods, a trivial baseline, and a way to score them on hidden rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, Self, TypeVar

# The SQL macro held_out_split gives each row one of these.
Split = Literal["train", "validation", "test"]

# A fitted model is named parts, each a NumPy array, an Arrow table or text, so that storing it needs no pickle.
# A text part named "note" becomes the run's reason in model_runs.
Model = dict[str, Any]
Metrics = dict[str, float]

SEED = 0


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


class Analysis(ABC, Generic[Rows, Prediction]):
    name: str
    # The one that `auto` falls back on, when there are too few rows to choose, comes first.
    methods: Mapping[str, Method[Rows, Prediction]]
    baseline: str
    # Each metric's name and whether higher is better. The first decides among methods.
    metrics: Mapping[str, bool]

    @abstractmethod
    def read(self) -> Rows:
        """All the rows to learn from, in an order that does not depend on the input's. May raise TooLittleData."""

    @abstractmethod
    def evaluate(self, predict: Callable[[Rows], Prediction], seen: Rows, hidden: Rows) -> Metrics:
        """Score a fitted method on the hidden rows. Raises TooLittleData if they are too few to say anything."""

    def candidates(self) -> list[str]:
        """The methods among which `auto` chooses."""
        return [name for name in self.methods if name != self.baseline]
