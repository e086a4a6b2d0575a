"""The order in which listings, shops and users get room in the file, and how one record refers to another."""

from collections.abc import Sequence

from stallwise.report.marts import Marts
from stallwise.report.packing import Source

# The rows at the top of each list whose listings and shops go before all others.
LEADING_ROWS = 5000


def wanted(table: str) -> str:
    """The start of a `Source`'s query."""
    return f"with wanted as (from {table} where number >= $2 and number < $2 + $1)"


def number_records(marts: Marts, lists: Sequence[Source]) -> None:
    marts.execute("create table named (listing_id varchar, shop_id varchar, place integer)")
    for each in lists:
        rows = marts.columns(each.query, LEADING_ROWS, 0)
        for key in {"listing_id", "shop_id"} & rows.keys():
            places = list(range(len(rows[key])))
            marts.execute(
                f"insert into named ({key}, place) select unnest($1::varchar[]), unnest($2)", rows[key], places
            )
    marts.execute("""
        create table listing_numbers as
        select listing_id, title, row_number() over (
            order by place nulls last, is_active desc, purchase_count desc, rating_count desc, listing_id
        ) - 1 as number
        from listing_overview
        left join (select listing_id, min(place) as place from named group by all) using (listing_id)
        union all by name from other_listings;

        create table shop_numbers as
        select shop_id, shop_name, row_number() over (
            order by place nulls last, revenue desc, purchase_count desc, listing_count desc, shop_id
        ) - 1 as number
        from shop_scorecards left join (select shop_id, min(place) as place from named group by all) using (shop_id)
        union all by name from other_shops
    """)


def create_references(marts: Marts, listing_count: int, shop_count: int) -> None:
    """A record that is in the file goes by its number, and any other by its id and name."""
    for thing, name, count in (("listing", "title", listing_count), ("shop", "shop_name", shop_count)):
        marts.execute(f"""
            create view {thing}_references as
            select {thing}_id, case
                when number < {count} then {{'number': number, '{thing}_id': null, '{name}': null}}
                else {{'number': null, '{thing}_id': {thing}_id, '{name}': {name}}}
            end as {thing}
            from {thing}_numbers
        """)
