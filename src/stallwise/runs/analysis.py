"""The interface of a fit: read rows, plan for their size, compare methods on held-out rows, and fit the chosen one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Literal, TypeVar

from stallwise.numerics.arrays import Floats
from stallwise.runs.context import Step
from stallwise.runs.evidence import Gain

# The SQL macro held_out_split gives each row one of these.
Split = Literal["train", "validation", "test"]
Metrics = dict[str, float]


@dataclass(frozen=True)
class Model:
    """What a fit stores. A subclass's fields are of the kinds that runtime.serialization lists."""

    # Raise it whenever the fields, or what they mean, change. A stored model of another version never scores.
    version: ClassVar[int]


@dataclass(frozen=True)
class Plan:
    """Every choice of algorithm or sample that follows from the size of the data. model_runs records its fields."""


Rows = TypeVar("Rows")
PlanType = TypeVar("PlanType", bound=Plan)
ModelType = TypeVar("ModelType", bound=Model)


@dataclass(frozen=True)
class Comparison(Generic[ModelType]):
    """How the methods did on held-out rows. Either mapping is empty where those rows were too few."""

    # Gives the final model of the method that is chosen. It may reuse what the comparison has fitted.
    fit: Callable[[str], ModelType]
    # By method, lower is better. Only these decide.
    validation_losses: Mapping[str, float] = field(default_factory=dict)
    # By method and for the baseline, on rows that neither a fit nor the choice saw. Only these are reported.
    test_metrics: Mapping[str, Metrics] = field(default_factory=dict)
    # A method's lead over the baseline, if the rows can give one. Only an analysis that `predicts` needs it.
    gain: Callable[[str], Gain | None] = lambda _: None
    # False for a downloaded model, about which the rows say nothing.
    is_learned: bool = True


class Analysis(Step, ABC, Generic[Rows, PlanType, ModelType]):
    """Each method may raise TooLittleData, which skips the fit."""

    # An analysis with several fits names each as analysis.part.
    name: ClassVar[str]
    model_type: ClassVar[type[Model]]
    # The names that the setting <analysis>_method can pin here.
    methods: ClassVar[tuple[str, ...]] = ()
    # The trivial method that a model must beat.
    baseline: ClassVar[str] = ""
    # Each metric's name and whether higher is better. The first is the primary one.
    metrics: ClassVar[Mapping[str, bool]] = {}
    # Whether its results are predictions, which are withheld if no better than the baseline's, or only describe.
    predicts: ClassVar[bool] = False
    # The share by which another method's validation loss must be lower than the default method's to displace it.
    margin: ClassVar[float] = 0.0

    @property
    def method_setting(self) -> str:
        return f"{self.name.partition('.')[0]}_method"

    @property
    def pinned_method(self) -> str | None:
        method = self.context.settings[self.method_setting]
        return method if method in self.methods else None

    @abstractmethod
    def read(self) -> Rows:
        """All the rows to learn from, in an order that does not depend on the input's."""

    @abstractmethod
    def plan(self, rows: Rows) -> PlanType: ...

    def candidates(self, rows: Rows, plan: PlanType) -> list[str]:
        """The methods among which `auto` chooses, the default first."""
        return list(self.methods)

    @abstractmethod
    def compare(self, rows: Rows, plan: PlanType, methods: list[str]) -> Comparison[ModelType]: ...

    def loss_differences(self, rows: Rows, in_use: ModelType, refit: ModelType) -> Floats | None:
        """The refit's loss less that of the model in use, on each row that neither has seen, if that can be told."""
        return None
