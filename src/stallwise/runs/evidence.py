"""Whether held-out rows show that a model is better than its baseline, that it is not, or neither."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

import numpy as np

from stallwise.numerics.arrays import Floats

STANDARD_ERRORS = 2.0


class Verdict(Enum):
    BETTER = auto()
    NO_BETTER = auto()
    TOO_FEW_ROWS = auto()


@dataclass(frozen=True)
class Gain:
    """A method's lead over the baseline, in any unit in which higher is better."""

    estimate: float
    standard_error: float
    # The least that would be of use.
    useful: float

    @classmethod
    def paired(cls, gains: Floats, useful: float) -> Self:
        """From the gain on each held-out row."""
        return cls(float(gains.mean()), float(gains.std(ddof=1) / np.sqrt(len(gains))), useful)

    @property
    def verdict(self) -> Verdict:
        """An equivalence test: a model is no better only if its interval also rules out a useful gain."""
        margin = STANDARD_ERRORS * self.standard_error
        if self.estimate - margin > 0:
            return Verdict.BETTER
        return Verdict.NO_BETTER if self.estimate + margin < self.useful else Verdict.TOO_FEW_ROWS
