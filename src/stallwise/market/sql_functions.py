"""The market's calls as functions of a DuckDB connection. A draft is a struct, such as a row of a table."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import duckdb
import pandas as pd
import pyarrow as pa

from stallwise.market.quotes import OF_DEALS, OF_PRICES
from stallwise.runs.scorer import columns
from stallwise.runtime.database import Session

if TYPE_CHECKING:
    from stallwise.market.market import Market

QUOTE = columns(float64=" ".join(OF_PRICES + OF_DEALS), bool="has_comparables", string="reason")


@dataclass(frozen=True)
class TableFunction:
    # Those of the market's method of the same name, as a SQL macro declares them.
    parameters: str
    types: dict[str, str]


TABLE_FUNCTIONS = {
    "price_curve": TableFunction(
        "draft, prices",
        {"price": "double", "deal_probability": "double", "expected_revenue": "double", "is_supported": "boolean"},
    ),
    "comparables": TableFunction(
        "draft, count := 10",
        {"rank": "integer", "listing_id": "varchar", "title": "varchar", "price": "double", "known_outcome": "double"}
        | {"is_active": "boolean", "listed_on": "date", "category": "varchar"}
        | {"similarity": "double", "is_copy": "boolean"},
    ),
    "explain": TableFunction(
        "draft", {"driver": "varchar", "value": "varchar", "amount": "double", "explanation": "varchar"}
    ),
    "recommend": TableFunction(
        "listing_ids, category := null, exclude := [], count := 10",
        {"rank": "integer", "listing_id": "varchar", "score": "double"},
    ),
    "moderate": TableFunction(
        "texts",
        {
            "position": "integer",
            "label": "varchar",
            "probability": "double",
            "is_flagged": "boolean",
            "reason": "varchar",
        },
    ),
}


def register_functions(connection: Session, market: "Market") -> None:
    """Arguments travel as JSON, since a Python function cannot take a struct of any shape. The macros are temporary."""

    def quote(drafts: pa.ChunkedArray) -> pa.Array:
        quotes = market.quote([json.loads(draft) for draft in drafts.to_pylist()])
        return pa.RecordBatch.from_pandas(quotes, QUOTE, preserve_index=False).to_struct_array()

    quoted = connection.from_arrow(QUOTE.empty_table())
    _create(connection, "quote", quote, duckdb.struct_type(dict(zip(quoted.columns, quoted.types, strict=True))))
    connection.execute("create or replace temp macro stallwise_quote(draft) as _stallwise_quote(to_json(draft))")

    for name, function in TABLE_FUNCTIONS.items():
        rows = duckdb.list_type(
            duckdb.struct_type({column: duckdb.sqltype(kind) for column, kind in function.types.items()})
        )
        _create(connection, name, _for_each_call(getattr(market, name)), rows)
        arguments = ", ".join(parameter.partition(" :=")[0] for parameter in function.parameters.split(", "))
        connection.execute(f"""
            create or replace temp macro stallwise_{name}({function.parameters}) as table
            select unnest(_stallwise_{name}(json_array({arguments})), max_depth := 2)
        """)


def _for_each_call(method: Callable[..., pd.DataFrame]) -> Callable[[pa.ChunkedArray], pa.Array]:
    def call(arguments: pa.ChunkedArray) -> pa.Array:
        answers = (method(*json.loads(each)) for each in arguments.to_pylist())
        return pa.array([pa.Table.from_pandas(answer, preserve_index=False).to_pylist() for answer in answers])

    return call


def _create(connection: Session, name: str, function: Callable[[pa.ChunkedArray], pa.Array], returned: Any) -> None:
    """In place of one that an earlier call registered."""
    with suppress(duckdb.InvalidInputException):
        connection.remove_function(f"_stallwise_{name}")
    options: dict[str, Any] = {"type": "arrow"}
    connection.create_function(f"_stallwise_{name}", function, [duckdb.sqltype("varchar")], returned, **options)
