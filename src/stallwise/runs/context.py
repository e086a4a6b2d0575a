"""What a fit or a scorer is given beside its inputs."""

from dataclasses import dataclass, field, fields
from typing import ClassVar

from stallwise.runtime.code_version import path_fingerprint
from stallwise.runtime.database import Relation, Session
from stallwise.runtime.engine import Engine
from stallwise.runtime.memory import MemoryBudget
from stallwise.runtime.project import Settings
from stallwise.text.pretrained import VectorStore


@dataclass
class Notes:
    """What a fit has to say about itself, which becomes its reason in model_runs."""

    lines: list[str] = field(default_factory=list)
    # A fit that lacked a download is not to be reused, since the next build may have it.
    is_provisional: bool = False
    # One that learned from what fitted in memory is reused only under the same budget.
    is_bound_by_memory: bool = False

    def add(self, line: str) -> None:
        if line not in self.lines:
            self.lines.append(line)

    def provisional(self) -> None:
        self.is_provisional = True

    def sample(self, purpose: str, used: int, total: int, unit: str) -> None:
        """Says so where a step used only some of the rows."""
        if used < total:
            self.add(f"{purpose} on {used:,} of {total:,} {unit}")

    def memory_sample(self, used: int, total: int, unit: str) -> None:
        self.is_bound_by_memory |= used < total
        self.sample("to stay within memory_gb, it is fitted", used, total, unit)


@dataclass(frozen=True)
class Context:
    session: Session
    settings: Settings
    engine: Engine
    memory: MemoryBudget
    vectors: VectorStore
    notes: Notes = field(default_factory=Notes)


@dataclass(frozen=True)
class Step:
    """A fit or a scorer. A subclass is a dataclass with one Relation field for each table that it reads.

    Those tables and the settings of `setting_names` are all that it may depend on: while they stay the same, its last
    result is reused.
    """

    context: Context

    setting_names: ClassVar[tuple[str, ...]] = ()
    # Those of the settings that may name a file or folder, whose content then counts too.
    path_settings: ClassVar[tuple[str, ...]] = ()
    # For a fit, the fields whose tables its model is tied to, so that it cannot be kept through any change of them.
    fixed_inputs: ClassVar[tuple[str, ...]] = ()

    @property
    def settings(self) -> Settings:
        return {name: self.context.settings[name] for name in self.setting_names}

    @property
    def files(self) -> dict[str, str]:
        """A fingerprint for each of `path_settings` that is set."""
        return {name: path_fingerprint(path) for name in self.path_settings if (path := self.context.settings[name])}

    @property
    def inputs(self) -> list[Relation]:
        return [value for field in fields(self) if isinstance(value := getattr(self, field.name), Relation)]
