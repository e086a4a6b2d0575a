"""Reading the published marts."""

from typing import Any

from stallwise.runtime.database import Session

Row = dict[str, Any]


class Marts:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._tables = {row["table_name"] for row in self.rows("select table_name from duckdb_tables()")}
        session.execute("use marts")
        # A listing's title, or its id where there is no overview or no title.
        names = "select null::varchar as listing_id, null::varchar as title where false"
        session.execute(
            f"create temp view titles as {'from listing_overview' if self.has('listing_overview') else names}"
        )

    def has(self, table: str) -> bool:
        """Whether it is published and has rows."""
        return table in self._tables and bool(self.rows(f"from {table} limit 1"))

    def rows(self, query: str, *values: object) -> list[Row]:
        return self._session.sql(query, params=values or None).to_arrow_table().to_pylist()

    def one(self, query: str, *values: object) -> Row:
        return self.rows(query, *values)[0]

    def columns(self, query: str, *values: object) -> dict[str, list[Any]]:
        return self._session.sql(query, params=values or None).to_arrow_table().to_pydict()

    def titles(self, ids: list[str]) -> dict[str, str]:
        found = self.rows("select listing_id, title from titles where listing_id in (select unnest(?::varchar[]))", ids)
        return {key: key for key in ids} | {row["listing_id"]: row["title"] for row in found if row["title"]}

    def chosen(self, analysis: str, part: str | None = None) -> str:
        query = "select method from model_runs where is_latest and analysis = ? and part is not distinct from ?"
        return self.one(query, analysis, part)["method"]
