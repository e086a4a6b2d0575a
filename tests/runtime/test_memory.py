import duckdb
import pandas as pd
import pytest
from support import new_context

from stallwise.runtime import memory
from stallwise.warehouse.build_start import resume_build
from stallwise.warehouse.invocation import Invocation


@pytest.mark.parametrize(("gigabytes", "rows"), [(1, 250), (4, 1000), (64, 1000)])
def test_batches_shrink_with_the_memory(gigabytes, rows):
    assert memory.MemoryBudget(gigabytes).batch_rows(1000) == rows


def test_releasing_memory_keeps_the_limit_and_the_data():
    with duckdb.connect(config={"memory_limit": "1GiB", "temp_directory": ""}) as session:
        session.execute("create table held as select hash(range) as value from range(30000000)")
        memory.release_memory(session)
        assert session.sql("select current_setting('memory_limit'), count(*) from held").fetchall() == [
            ("1.0 GiB", 30_000_000)
        ]


@pytest.mark.parametrize("limit", ["3600000000B", "18.35GiB", "450MB", "7GB"])
def test_the_limit_does_not_shrink_from_fit_to_fit(limit):
    with duckdb.connect(config={"memory_limit": limit}) as session:
        before = session.sql("select current_setting('memory_limit')").fetchall()
        for _ in range(5):
            memory.release_memory(session)
        assert session.sql("select current_setting('memory_limit')").fetchall() == before


def test_work_that_cannot_be_sampled_is_refused_with_the_setting_to_change(project):
    texts = [f"{number} " + "word " * 2000 for number in range(4000)]
    project.write(listings=pd.DataFrame({"listing_id": range(4000), "description": texts}))
    output = project.build("similar_listings", memory_gb=1, fails=True)
    status, reason = project.runs()["similar_listings"]
    assert status == "failed"
    assert "on 4,000 rows needs about" in reason
    assert "Set memory_gb to 2 or more" in reason
    assert reason in output


@pytest.mark.parametrize(("gigabytes", "is_standalone", "limit"), [(1, False, "429.1 MiB"), (None, False, "9.0 GiB")])
def test_duckdb_gets_its_share_of_the_setting_and_a_host_keeps_its_own_limit(gigabytes, is_standalone, limit):
    context = new_context(memory_gb=gigabytes)
    context.session.execute("set memory_limit = '9GiB'")
    resume_build(context.session, Invocation("build", is_standalone, "", "", "", [], "", [], [], []), context.settings)
    assert context.session.sql("select current_setting('memory_limit')").fetchall() == [(limit,)]


@pytest.mark.slow
def test_ratings_beyond_the_memory_spill_to_disk(project):
    project.write(ratings=pd.DataFrame({"listing_id": [1], "rating": [1]}))
    ratings = "select range % 1000 as listing_id, 1 + range % 5 as rating from range(4000000)"
    duckdb.sql(ratings).write_csv(str(project.data_dir / "ratings.csv"))
    project.build("listing_ratings", memory_gb=1)
    assert project.mart("listing_ratings")["rating_count"].tolist() == [4000] * 1000
