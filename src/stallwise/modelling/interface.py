"""The shape of an analysis: what it learns from, its methods, a trivial baseline, and its held-out metrics."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from stallwise.arrays import Floats
from stallwise.warehouse import Relation, Settings

# The SQL macro held_out_split gives each row one of these.
Split = Literal["train", "validation", "test"]

# A fitted model is named parts, each a NumPy array, an Arrow table or text, so that storing it needs no pickle.
# A text part named "note" becomes the run's reason in model_runs.
Model = dict[str, Any]
Metrics = dict[str, float]
Rows = TypeVar("Rows")

SEED = 0


@dataclass(frozen=True)
class Trained:
    method: str
    model: Model
    # By method, on test rows. Empty when there were too few rows to hold some out.
    metrics: dict[str, Metrics]


class Analysis(ABC, Generic[Rows]):
    # An analysis with several fits names each as analysis.part.
    name: str
    # The names that the setting <analysis>_method can pin here.
    methods: Collection[str]
    baseline: str = ""
    # Each metric's name and whether higher is better. The first decides among methods.
    metrics: Mapping[str, bool] = {}
    # The settings that change the fit, beyond the method and those that shape `inputs`.
    setting_names: tuple[str, ...] = ()

    def __init__(self, settings: Settings, *inputs: Relation) -> None:
        """`inputs` are all that the fit reads: while they and the settings stay the same, it is reused."""
        self.settings = {name: settings[name] for name in self.setting_names}
        self.inputs = inputs

    @abstractmethod
    def read(self) -> Rows:
        """All the rows to learn from, in an order that does not depend on the input's. May raise TooLittleData."""

    @abstractmethod
    def train(self, rows: Rows, pinned: str | None) -> Trained:
        """Choose a method unless one is pinned, score it on test rows, and fit it. May raise TooLittleData."""

    def extra_losses(self, rows: Rows, in_use: Model, refit: Model) -> Floats | None:
        """How much worse the refit does on each row that neither model has seen, where the analysis can tell."""
        return None
