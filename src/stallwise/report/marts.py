"""The published marts, as far as the report's readers may see them. All of the report is read through these views."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import yaml

from stallwise.report.wording import Money
from stallwise.runtime.database import Session, literal, quoted
from stallwise.runtime.errors import UserError
from stallwise.runtime.project import project_folder

Row = dict[str, Any]

_OWN_SHOP, _OWN_LISTING = "shop_id = {shop}", "listing_id in (select listing_id from own_listings)"
_OWN_PAIR = f"{_OWN_LISTING} and related_{_OWN_LISTING}"
# The rows of each mart that one shop's report may hold. It holds none of any other mart.
ONE_SHOP = {
    **dict.fromkeys(("dataset_summary", "model_runs", "model_metrics", "demand_curve", "listing_attributes"), "true"),
    **dict.fromkeys(("shop_scorecards", "shop_ratings", "shop_trends", "shop_segments", "shop_neighbors"), _OWN_SHOP),
    **dict.fromkeys(("listing_overview", "listing_ratings", "price_suggestions", "price_drivers"), _OWN_LISTING),
    **dict.fromkeys(("deal_probabilities", "listing_deal_drivers", "moderation_queue"), _OWN_LISTING),
    **dict.fromkeys(("similar_listings", "description_sentences"), _OWN_LISTING),
    # A pair's orders are sales of both listings.
    **dict.fromkeys(("related_listings", "bought_together"), _OWN_PAIR),
    # Such a formula has a price level for each shop.
    "price_regression_designs": "not contains(formula, 'shop_id')",
}
# Where `--select` has left an overview out, these give its ids.
ID_SOURCES = {
    "listing_overview": ("listing_id", "price_suggestions deal_probabilities listing_ratings similar_listings"),
    "shop_scorecards": ("shop_id", "shop_ratings shop_segments shop_neighbors shop_trends"),
}


@dataclass(frozen=True)
class Audience:
    # The one shop that the report is for, if it is not for the marketplace's own team.
    shop_id: str | None = None
    sees_users: bool = False


class Marts:
    """Every mart has a view, which is empty if the mart is not published."""

    def __init__(self, session: Session, published: Path, audience: Audience) -> None:
        self._session, self.audience = session, audience
        session.execute(f"attach {literal(str(published))} as published (type duckdb, read_only)")
        # Every build publishes this table, so it tells a published file from any other.
        session.execute("from published.marts.model_runs limit 0")
        self._create_whole_marts(published)
        self._create_views()

    def execute(self, statements: str, *values: object) -> None:
        self._session.execute(statements, values or None)

    def table(self, query: str, *values: object) -> pa.Table:
        return self._session.sql(query, params=values or None).to_arrow_table()

    def rows(self, query: str, *values: object) -> list[Row]:
        return self.table(query, *values).to_pylist()

    def one(self, query: str, *values: object) -> Row:
        return self.rows(query, *values)[0]

    def columns(self, query: str, *values: object) -> dict[str, list[Any]]:
        return self.table(query, *values).to_pydict()

    def count(self, rows: str) -> int:
        """Of a table, with any `where`, or of a query in brackets."""
        return self.one(f"select count(*) as total from {rows}")["total"]

    def has(self, table: str) -> bool:
        return bool(self.rows(f"select 1 from {table} limit 1"))

    def chosen(self, analysis: str, part: str | None = None) -> str:
        """The method of the model in use, which after a refit that was turned down is not the latest run's."""
        query = """
            select used.method from model_runs as latest inner join model_runs as used
                on latest.model_run_id = used.run_id
            where latest.is_latest and latest.analysis = ? and latest.part is not distinct from ?
        """
        return self.one(query, analysis, part)["method"]

    @cached_property
    def summary(self) -> Row:
        """The row of dataset_summary, all null where that is not published."""
        return self.one("select summary.* from (select 1) left join dataset_summary as summary on true")

    @cached_property
    def money(self) -> Money:
        return Money.of(self.summary["currency"])

    @property
    def interval_name(self) -> str:
        level = self.summary["interval_level"]
        return f"{level * 100:g}% interval" if level else "interval"

    def _create_whole_marts(self, path: Path) -> None:
        found = self.rows("""
            select table_name, list(column_name) as names from duckdb_columns()
            where database_name = 'published' and schema_name = 'marts' group by table_name
        """)
        published = {row["table_name"]: row["names"] for row in found}
        self.execute("create schema whole")
        for name, types in _declared_types().items():
            if name not in published:
                columns = ", ".join(f"{quoted(column)} {kind}" for column, kind in types.items())
                self.execute(f"create table whole.{name} ({columns})")
            elif lacking := sorted(types.keys() - published[name]):
                raise UserError(
                    f"{path} was built by another release: its {name} has no {lacking[0]}. "
                    "Run `dbt build`, which keeps the warehouse's history, and then this command again"
                )
            else:
                self.execute(f"create view whole.{name} as from published.marts.{name}")
        for name, (key, sources) in ID_SOURCES.items():
            if name not in published:
                ids = " union ".join(f"select {key} from whole.{source}" for source in sources.split())
                self.execute(f"insert into whole.{name} ({key}) {ids}")

    def _create_views(self) -> None:
        shop_id = self.audience.shop_id
        shop = "null" if shop_id is None else literal(shop_id)
        if shop_id is not None and not self.count(f"whole.shop_scorecards where shop_id = {shop}"):
            raise UserError(f"there is no shop with the id {shop_id}. The ids are in marts.shop_scorecards")
        self.execute(f"""
            create table own_listings as select listing_id from whole.listing_overview where shop_id = {shop};
            -- Of other shops, a shop's report may have what any visitor sees, and their places on the map unnamed.
            create view other_listings as select listing_id, title from whole.listing_overview
                where {shop} is not null and shop_id is distinct from {shop} and is_active;
            create view other_shops as select shop_id, shop_name from whole.shop_scorecards where shop_id != {shop};
            create view shop_places as
                select case when {shop} is null or shop_id = {shop} then shop_id end as shop_id,
                    segment_id, map_x, map_y
                from whole.shop_segments;
            create view segments as select segment_id, label, shop_count from whole.shop_segment_profiles;
            create view rated_counts as select
                (select count(*) from whole.listing_ratings) as listings,
                (select count(*) from whole.shop_ratings) as shops
        """)
        for name in self.columns("show tables from memory.whole")["name"]:
            condition = "true" if shop_id is None else ONE_SHOP.get(name, "false").format(shop=shop)
            self.execute(f"create view main.{name} as from whole.{name} where {condition}")


def _declared_types() -> dict[str, dict[str, str]]:
    """By mart, the type of each column of its contract."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return {
        mart["name"]: {column["name"]: column["data_type"] for column in mart["columns"]}
        for path in sorted(project_folder().glob("models/marts/*/*.yml"))
        for mart in yaml.load(path.read_bytes(), loader)["models"]
    }
