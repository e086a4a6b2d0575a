"""The settings that models/settings.yml declares, and the check of one value against its declaration."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyarrow as pa
import yaml

from stallwise.inputs.layout import snake_case
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import project_folder

ARROW_TYPES = {
    "varchar": pa.string(),
    "double": pa.float64(),
    "integer": pa.int32(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "varchar[]": pa.list_(pa.string()),
    "map(varchar, varchar)": pa.map_(pa.string(), pa.string()),
}
_LARGEST = 1e9


@dataclass(frozen=True)
class Setting:
    name: str
    data_type: str
    description: str
    default: Any = None
    choices: list[Any] | None = None
    min: float | None = None
    max: float | None = None
    # The analysis on whose reference page it stands, if it is not a general one.
    analysis: str | None = None
    # Whether its values name columns of an input, and so are normalised as headers are.
    names_columns: bool = False
    # Whether its values may name files other than inputs, which are then fetched if they are in S3.
    names_files: bool = False
    # Whether it only says how a build is run, and so cannot change what a fit reads.
    is_operational: bool = False

    def parse(self, value: Any) -> Any:
        """The value in the declared type, or the default for None."""
        value = self.default if value is None else value
        if value is None:
            return None
        with suppress(TypeError, ValueError):
            return self._parse(value)
        raise UserError(f'The setting {self.name} must be {self._expected()}, not "{value}".')

    def _parse(self, value: Any) -> Any:
        if self.choices is not None:
            return self.choices[self.choices.index(value)]
        if self.data_type == "boolean":
            # It may come as text, as env_var() gives it.
            return bool(["false", "true"].index(str(value).lower()))
        if self.data_type in ("double", "integer"):
            return self._number(value)
        if self.data_type == "date":
            return datetime.datetime.strptime(str(value), "%Y-%m-%d").date()
        if self.data_type == "varchar":
            return self._text(value)
        if self.data_type == "varchar[]" and isinstance(value, list):
            return [self._text(item) for item in value]
        if self.data_type.startswith("map") and isinstance(value, dict):
            return {str(key): self._text(item) for key, item in value.items()}
        raise TypeError

    def _number(self, value: Any) -> float:
        """It may come as text, as env_var() gives it."""
        number = float(str(value))
        low, high = -_LARGEST if self.min is None else self.min, _LARGEST if self.max is None else self.max
        if not low <= number <= high or (self.data_type == "integer" and number % 1):
            raise ValueError
        return int(number) if self.data_type == "integer" else number

    def _text(self, value: Any) -> str:
        """YAML reads a folder or a column named 2024, or 2024-01-31, as a number or a date."""
        is_collection = isinstance(value, Iterable) and not isinstance(value, str)
        if value is None or isinstance(value, bool) or is_collection or not re.search(r"\S", str(value)):
            raise TypeError
        return snake_case(str(value)) if self.names_columns else str(value)

    def _expected(self) -> str:
        if self.choices is not None:
            return "one of " + ", ".join(f'"{choice}"' for choice in self.choices)
        return {
            "double": f"a number{self.range_text}",
            "integer": f"a whole number{self.range_text}",
            "boolean": "true or false",
            "date": "a date such as 2024-01-31",
            "varchar": "text that is not empty",
            "varchar[]": "a list of names, such as [a, b]",
        }.get(self.data_type, "a mapping, such as {listing_id: id}")

    @property
    def range_text(self) -> str:
        return "".join(f" {word} {end}" for word, end in (("from", self.min), ("to", self.max)) if end is not None)


@cache
def declared_settings() -> dict[str, Setting]:
    [model] = yaml.load((project_folder() / "models/settings.yml").read_bytes(), yaml.CSafeLoader)["models"]
    return {
        column["name"]: Setting(
            column["name"], column["data_type"], column["description"], **column.get("config", {}).get("meta", {})
        )
        for column in model["columns"]
    }
