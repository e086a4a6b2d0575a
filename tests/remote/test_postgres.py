"""Reading from and publishing to a real Postgres."""

import datetime
import json

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from servers import wait_for
from support import MARTS, RESULTS, assert_no_secret, assert_same_staged_rows, last_line

from stallwise.remote.database import DESTINATION, SOURCE, Database
from stallwise.remote.postgres import Publication, Table
from stallwise.remote.queries import Query, download_queries
from stallwise.runtime.errors import UserError

RATINGS = pd.DataFrame({"listing_id": range(50), "rating": [1, 2, 3, 4, 5] * 10})


def download(sql, folder):
    query = Query(sql, folder / "rows.parquet", lambda name: name == "id")
    download_queries(Database.named_by(SOURCE), {"listings_query": query})
    return pq.read_table(query.file).to_pylist()


def publish(sql, key=("id",), name="things"):
    with Database.named_by(DESTINATION).transaction() as cursor:
        Publication(cursor).replace(Table(name, duckdb.sql(sql), key, [], "It's \\ a thing", {}), "shop", False)


def test_each_type_arrives_with_its_meaning(postgres, tmp_path):
    postgres.run("create type size as enum ('small')", "create domain cost as numeric(9, 3)")
    sql = """
        select
            12345678901234567890123 as id, 1.250::numeric as price, 19.99::money as fee,
            'small'::size as "Size ""EU"" ",
            '00000000-0000-0000-0000-00000000000a'::uuid as shop,
            '2024-01-01 09:30-05'::timestamptz as listed_at,
            '{"a": 1}'::jsonb as extra, array['a', 'b'] as tags, 2.5::cost as cost, null as nothing -- the end
        ;
    """
    assert download(sql, tmp_path) == [
        {
            "id": "12345678901234567890123",
            "price": 1.25,
            "fee": 19.99,
            'Size "EU" ': "small",
            "shop": "00000000-0000-0000-0000-00000000000a",
            "listed_at": datetime.datetime(2024, 1, 1, 14, 30, tzinfo=datetime.UTC),
            "extra": '{"a": 1}',
            "tags": ["a", "b"],
            "cost": 2.5,
            "nothing": None,
        }
    ]
    assert download("select 1 as id where false", tmp_path) == []


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("select * from absent", "does not exist"),
        ("select nextval('counter')", "read-only transaction"),
        # The connection drops after several batches.
        (
            "select repeat('x', 500), n = 99999 and pg_terminate_backend(pg_backend_pid()) as has_ended "
            "from generate_series(1, 200000) as n",
            "connection",
        ),
    ],
)
def test_a_query_that_fails_or_is_cut_off_gives_one_line_and_no_rows(postgres, tmp_path, sql, cause):
    postgres.run("create sequence counter")
    with pytest.raises(UserError, match=f"^listings_query failed[^\n]* says: [^\n]*{cause}[^\n]*$"):
        download(sql, tmp_path)


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://owner:sesame@{place}",
        "postgres://owner@{place}?password=sesame",
        "postgresql://owner:open@sesame@{place}",
        "postgresql://owner:sesame/x@{place}",
        "postgresql://owner:sesame%zz@{place}",
        "postgresql://owner:sesame%00@{place}",
        "user=owner password=sesame",
        "unknown://owner:sesame@{place}",
    ],
)
def test_a_wrong_or_mistyped_password_is_not_repeated(postgres, monkeypatch, tmp_path, address):
    monkeypatch.setenv(SOURCE, address.format(place=postgres.address.rpartition("@")[2]))
    with pytest.raises(UserError, match=SOURCE) as stop:
        download("select 1", tmp_path)
    assert "sesame" not in str(stop.value)


def test_a_reader_sees_the_old_rows_or_the_new_and_never_waits(postgres):
    for name in ("first", "second"):
        publish("select 1 as id", name=name)
    both = "select first.id, second.id from marts.first, marts.second"
    with postgres.connect() as connection, connection.cursor() as early:
        early.execute("set transaction isolation level repeatable read")
        early.execute("select 1").fetchall()
        with Database.named_by(DESTINATION).transaction() as cursor:
            publication = Publication(cursor)
            for name in ("first", "second"):
                publication.replace(Table(name, duckdb.sql("select 2 as id"), ["id"], [], "", {}), "shop", False)
                assert postgres.run("set lock_timeout = '5s'", both) == [(1, 1)]
        assert early.execute(both).fetchall() == [(1, 1)]
    assert postgres.run(both) == [(2, 2)]


def test_grants_and_views_survive_new_rows_new_columns_and_a_new_key(postgres):
    publish("select 'a' as id, 1 as old, 1 as retyped")
    postgres.run("grant select on marts.things to public", "create view shown as select id, old from marts.things")
    publish("select 2.5::double as new, unnest(['b' || chr(0), null]) as id, 'x' as retyped, {'a': [1]} as nested")
    assert postgres.run("select * from shown order by id") == [("b\ufffd", None), (None, None)]
    assert postgres.run("select distinct new, retyped, nested::text from marts.things") == [(2.5, "x", '{"a":[1]}')]
    facts = "select has_table_privilege('public', 'marts.things', 'select'), obj_description('marts.things'::regclass)"
    assert postgres.run(facts) == [(True, "It's \\ a thing")]


def test_a_table_of_the_users_own_is_never_replaced(postgres):
    postgres.run("create schema marts", "create table marts.things as select 7 as id")
    with pytest.raises(UserError, match=r"marts\.things that Stallwise did not make"):
        publish("select 1 as id")
    assert postgres.run("select id from marts.things") == [(7,)]


def test_the_demo_goes_in_and_out_with_the_tables_that_files_give(postgres, small, tmp_path):
    project, queries = small.copy_to(tmp_path), {}
    for file in project.data_dir.glob("*.csv"):
        postgres.load(file.stem, duckdb.read_csv(str(file), null_padding=True).to_arrow_table())
        queries[f"{file.stem}_query"] = f"select * from {file.stem} order by random()"
    postgres.run("alter table listings alter price type numeric(9, 3)")
    output = project.dbt("build", "--exclude", "test_type:unit", dataset="small", publish="postgres", **queries)

    assert_same_staged_rows(project, small)
    for table in RESULTS:
        pd.testing.assert_frame_equal(project.mart(table), small.mart(table), obj=table)
    assert set(project.mart("input_summary").file) == queries.keys()
    assert_no_secret(project, output)

    with postgres.connect() as connection, connection.cursor() as cursor, duckdb.connect(project.published) as file:
        for table in set(MARTS) - {"rejected_rows", "price_regression_designs"}:
            copied = cursor.execute(f"select * from marts.{table}").fetch_arrow_table()
            expected = file.sql(f"from marts.{table} order by all").fetchall()
            assert file.from_arrow(copied).order("all").fetchall() == expected, table
    assert json.loads(postgres.run("select factors::text from marts.price_regression_designs")[-1][0]) is not None
    indexes = dict(postgres.run("select indexname::text, indexdef from pg_indexes where tablename = 'recommendations'"))
    assert "UNIQUE" in indexes["recommendations_key"]
    assert indexes["recommendations_key"].endswith("(user_id, listing_id)")
    assert indexes["recommendations_listing_id"].endswith("(listing_id)")
    described = "select comment from duckdb_columns() where table_name = 'recommendations' and column_index = 1"
    assert postgres.run("select col_description('marts.recommendations'::regclass, 1)") == project.rows(described, True)


def test_a_kill_a_dropped_connection_and_a_wrong_password_each_leave_the_old_tables(postgres, project, monkeypatch):
    postgres.load("ratings", duckdb.from_df(RATINGS).to_arrow_table())
    settings = {"ratings_query": "select * from ratings", "publish": "postgres"}
    project.dbt("build", "--select", "+listing_ratings", **settings)
    assert project.rows("select dataset from marts.model_runs") == [(Database.named_by(SOURCE).name,)]
    postgres.run("insert into ratings values (99, 5)")
    project.dbt("run", "--select", "+listing_ratings", **settings)
    command, published = ("test", "--select", "+listing_ratings"), project.published.read_bytes()

    waiting = "from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()"
    for is_killed in (True, False):
        # The publisher has replaced listing_ratings by the time that it waits for this later table.
        with postgres.connect() as connection, connection.cursor() as holder:
            holder.execute("lock table marts.model_runs")
            with project.start(*command) as build:
                wait_for(lambda: build.poll() is not None or postgres.run(f"select 1 {waiting}"))
                build.kill() if is_killed else postgres.run(f"select pg_terminate_backend(pid) {waiting}")
                output = build.communicate()[0]
        wait_for(lambda: not postgres.run(f"select 1 {waiting}"))
        assert build.returncode
        assert postgres.run("select count(*) from marts.listing_ratings") == [(50,)]
    assert "Stopped: Nothing was published, and readers keep their tables" in last_line(output)

    monkeypatch.setenv(DESTINATION, postgres.address.replace("sesame", "sesame2"))
    output = project.dbt(*command, fails=True)
    assert "password authentication failed" in last_line(output)
    assert_no_secret(project, output)
    assert project.published.read_bytes() == published

    monkeypatch.setenv(DESTINATION, postgres.address)
    project.dbt(*command)
    assert postgres.run("select count(*) from marts.listing_ratings") == [(51,)]
