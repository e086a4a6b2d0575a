"""What a destination holds, and whether a build may replace it."""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from stallwise.runtime.errors import UserError

# dataset, is_demo and tables; and for a file, the warehouse and schema that they came from, and the market's manifest.
Contents = dict[str, Any]


def parse_contents(text: bytes, place: object) -> Contents:
    with suppress(ValueError):
        match contents := json.loads(text):
            case {"dataset": str(), "is_demo": bool(), "tables": list()}:
                return contents
    raise UserError(f"{place} is damaged. Delete it, and the next passing build replaces the published tables.")


def why_it_stays(place: str, earlier: Contents | None, new: Contents, marts: Collection[str]) -> str | None:
    """`marts` are all that this release has."""
    if earlier and new["is_demo"] and not earlier["is_demo"]:
        return f"{place} holds {earlier['dataset']}, and the demo does not replace it"
    if earlier and (lost := sorted(set(earlier["tables"]).intersection(marts) - set(new["tables"]))):
        return f"{place} stays as it was, until these are built from the latest input and tested: {', '.join(lost)}"
    return None
