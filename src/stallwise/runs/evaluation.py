"""A ready-made comparison, for methods that are each fitted on their own on rows that come in splits."""

from collections.abc import Callable
from functools import cache
from typing import Protocol, Self, TypeVar

from stallwise.runs.analysis import Comparison, Metrics, ModelType, Split
from stallwise.runtime.errors import TooLittleData


class Splittable(Protocol):
    def only(self, *splits: Split) -> Self:
        """The same data, as if only these splits had been observed."""


Rows = TypeVar("Rows", bound=Splittable)
Fitted = TypeVar("Fitted")


def compare_on_splits(
    rows: Rows,
    methods: list[str],
    baseline: str,
    fit: Callable[[str, Rows], Fitted],
    evaluate: Callable[[Fitted, Rows, Rows], Metrics],
    final_fit: Callable[[str], ModelType],
) -> Comparison[ModelType]:
    """`evaluate` takes a fit, the rows seen so far and the hidden ones, and its first metric is a loss.

    `fit` or `evaluate` raises TooLittleData where the rows are too few. A lone method needs no validation rows, and
    learns from them too.
    """
    has_choice = len(methods) > 1
    before_test = rows.only("train", "validation")
    training = rows.only("train") if has_choice else before_test
    fitted = cache(lambda method: fit(method, training))
    losses: dict[str, float] = {}
    try:
        if has_choice:
            validation = rows.only("validation")
            losses = {name: next(iter(evaluate(fitted(name), training, validation).values())) for name in methods}
        # The baseline is instant, so it finds out first whether the test rows are too few.
        test = rows.only("test")
        metrics = {name: evaluate(fitted(name), before_test, test) for name in [baseline, *methods]}
    except TooLittleData:
        return Comparison(final_fit, losses)
    return Comparison(final_fit, losses, metrics)
