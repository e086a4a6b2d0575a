"""The state's formats, and the ledger.

format_2.duckdb.xz is a warehouse that release 0.1.0 built with RELEASED_VARS, from the synthetic tables in its schema
`exports`.
"""

import lzma
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from support import FITS, new_context

from stallwise.runtime.errors import UserError
from stallwise.warehouse.invocation import FILES_NODE, Invocation, Node, Result
from stallwise.warehouse.ledger import forget_results, publishable_marts, record_results
from stallwise.warehouse.model_store import require_stored
from stallwise.warehouse.state import FORMAT_VERSION, open_state, stored_format

INPUTS = ("listings", "descriptions", "ratings", "purchases", "comments", "shops")
RELEASED_VARS = {f"{name}_table": f"exports.{name}" for name in INPUTS}
RELEASED_VARS |= {"dataset": "released", "text_encoder": "none", "prices_method": "varying_intercept"}
# What must be the same after the migration.
CONTENT = {
    "runs": "select run_id, analysis, method, status, reason, run_at, model_run_id, format_version from {}",
    "metrics": "from {}",
    "stored_models": "select run_id, format, chunk_number, content from {}",
    "loads": "from {}",
    "profiles": "from {}",
}


def unpack_format_2(path):
    path.write_bytes(lzma.decompress(Path(__file__).with_name("format_2.duckdb.xz").read_bytes()))


def content(session):
    return {
        name: session.sql(f"{query.format(f'stallwise_state.{name}')} order by all").fetchall()
        for name, query in CONTENT.items()
    }


def test_format_2_keeps_every_run_metric_and_stored_model(tmp_path):
    unpack_format_2(tmp_path / "warehouse.duckdb")
    with duckdb.connect(tmp_path / "warehouse.duckdb") as session:
        before = content(session)
        assert all(before.values())
        for _ in range(2):
            open_state(session)
            assert content(session) == before
        assert stored_format(session) == FORMAT_VERSION
        assert len(session.sql("from stallwise_state.current_runs where is_stored").fetchall()) == 10
        columns = (
            "select table_name, column_name, data_type from duckdb_columns() where schema_name = 'stallwise_state'"
        )
        assert set(session.sql(columns).fetchall()) == set(new_context().session.sql(columns).fetchall())


def test_after_an_upgrade_unchanged_models_still_score_and_the_others_are_refitted(project):
    unpack_format_2(project.warehouse)
    tables = ["listing_ratings", "category_prices", "price_regression_terms", "shop_neighbors", "description_topics"]
    before = {table: project.mart(table) for table in tables}
    # That release ranked equal tallies apart.
    del before["listing_ratings"]["rank"]
    runs = dict(project.rows("select concat_ws('.', analysis, part), run_id from marts.model_runs"))
    changed = {"prices.suggestions", "deals", "toxicity", "recommendations"}

    output = project.dbt(
        "run", "--select", "+fit_toxicity", pinned_runs=[runs["toxicity"]], fails=True, **RELEASED_VARS
    )
    assert "is from another release, and this one cannot score with it. Take it out of pinned_runs" in output
    project.dbt("run", pinned_runs=[runs[name] for name in runs.keys() - changed], **RELEASED_VARS)
    statuses = {name: status for name, (status, _) in project.runs().items()}
    assert statuses == dict.fromkeys(FITS, "fitted") | dict.fromkeys(runs.keys() - changed, "reused")
    for table, rows in before.items():
        # The ends of the categories' intervals are roots, found to a thousandth of a deviation.
        tolerance = 1e-3 if table == "category_prices" else 1e-8
        pd.testing.assert_frame_equal(project.mart(table)[rows.columns], rows, atol=tolerance, obj=table)
    assert project.rows("select count(*) from marts.model_runs where format_version = 2 and is_stored") == [(10,)]


@pytest.mark.parametrize(("version", "message"), [(99, "from a later release"), (1, "of no release")])
def test_an_unknown_format_is_refused(version, message):
    session = new_context().session
    session.execute("update stallwise_state.format set version = ?", [version])
    with pytest.raises(UserError, match=message):
        open_state(session)
    assert stored_format(session) == version


def test_only_a_stored_run_can_be_pinned():
    with pytest.raises(UserError, match="pinned_runs names 7"):
        require_stored(new_context().session, ["7"])


def test_a_mart_is_sound_once_it_and_its_parents_are_built_from_the_latest_input_and_tested():
    nodes = [
        Node("staged", "staged", "model", ["staging"], [FILES_NODE]),
        Node("mart", "mart", "model", ["marts", "deals"], ["staged"]),
        Node("check", "check", "test", [], ["staged"]),
    ]
    session, invocation = new_context().session, Invocation("build", True, "", "", "", [], "", [], nodes, [])
    session.execute("update stallwise_state.loads set input_fingerprint = 'monday'")

    def is_sound_after(**statuses):
        record_results(session, [Result(node, status, None) for node, status in statuses.items()])
        return publishable_marts(session, invocation) == {"mart"}

    assert not is_sound_after(staged="success", mart="success")
    assert is_sound_after(check="warn")
    assert not is_sound_after(staged="success")
    assert not is_sound_after(check="fail")
    assert is_sound_after(check="pass")
    forget_results(session, ["mart"])
    assert not is_sound_after()
    assert is_sound_after(mart="success")
    session.execute("insert into stallwise_state.loads values (2, 'first', false, 'tuesday', null)")
    assert not is_sound_after()
