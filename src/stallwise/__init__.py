"""The library behind the Stallwise dbt project. `stallwise.open` gives answers between builds."""

import os
from typing import TYPE_CHECKING

from stallwise.runtime.errors import UserError

if TYPE_CHECKING:
    from stallwise.market.market import Market

__all__ = ["UserError", "open"]


def open(folder: str | os.PathLike[str] = ".") -> "Market":
    """The last good build in the folder that holds published.duckdb. It needs neither dbt nor the warehouse."""
    from stallwise.market.market import Market

    return Market(folder)
