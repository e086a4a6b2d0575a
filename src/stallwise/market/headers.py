"""Matching the headers of drafts to the columns of the listings that a build loaded."""

import difflib
from collections.abc import Mapping
from typing import Any

from stallwise.inputs.layout import LAYOUTS, UNREAD, HeaderMatcher, Layout, header_key, snake_case
from stallwise.market.drafts import DraftColumns, as_text
from stallwise.runtime.errors import UserError


class Headers:
    """A column goes by Stallwise's name or by that in the user's files, in any letter case and spacing."""

    def __init__(self, attributes: list[str], listings_columns: Mapping[str, str]) -> None:
        renames = {snake_case(name): header for name, header in listings_columns.items()}
        self._known = [*LAYOUTS["listings"].columns, *attributes]
        self._unread = {name for name, header in renames.items() if header == UNREAD}
        self._names = {header_key(name): name for name in self._known}
        self._names |= {header_key(header): name for name, header in renames.items() if header != UNREAD}
        # For finding the header row of a file.
        self.matcher = HeaderMatcher(Layout("listings", dict.fromkeys(self._names, "text"), required=()), {})

    def by_name(self, drafts: DraftColumns) -> dict[str, list[Any]]:
        """Drafts of one list may spell a column in different ways. One without a header or a value is passed over."""
        columns: dict[str, list[Any]] = {}
        for header, values in drafts.columns:
            name = self._names.get(header_key(header))
            if name is None and header_key(header) and any(as_text(value, header) for value in values):
                raise self._unknown(header)
            if name in columns:
                pairs = list(zip(columns[name], values, strict=True))
                if any(as_text(one, header) and as_text(other, header) for one, other in pairs):
                    raise UserError(f"There is more than one column for {name} in {drafts.source}. Keep one.")
                values = [one if as_text(one, header) else other for one, other in pairs]
            if name and name not in self._unread:
                columns[name] = values
        return columns

    def _unknown(self, header: str) -> UserError:
        guess = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(header.lower(), self._known, 1))
        return UserError(f"The listings have no column {header}.{guess} They have: {', '.join(self._known)}.")
