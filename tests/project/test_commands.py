"""The commands of the README, each on an empty warehouse."""

import re
import shutil

import pandas as pd
import pytest
from support import MARTS, RESULTS, Project

from stallwise.demo.files import Size, write_demo

SMALL = Size(listings=400, shops=32, users=300, purchases=4000, ratings=1500, comments=50)
HEAVY_LIBRARIES = {
    "category_prices": {"cmdstanpy"},
    "price_model_parameters": {"cmdstanpy"},
    "deal_probabilities": {"lightgbm"},
    "recommendations": {"tensorflow"},
    "model_runs": {"cmdstanpy", "lightgbm", "tensorflow"},
    "model_metrics": {"cmdstanpy", "lightgbm", "tensorflow"},
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("small"))
    write_demo(project.data_dir, SMALL)
    with (project.data_dir / "ratings.csv").open("a") as ratings:
        ratings.write("R0,U000001,L000001,,9\n")
    project.dbt("run", data_dir=project.data_dir)
    return project


def test_the_demo_fits_every_analysis_and_beats_every_baseline(demo):
    assert demo.runs() == dict.fromkeys(["ratings", "prices", "deals", "recommendations", "shops"], ("fitted", None))
    metrics = demo.mart("model_metrics").query("is_primary")
    merit = metrics.assign(merit=metrics.value * metrics.higher_is_better.map({True: 1, False: -1})).set_index(
        "analysis"
    )
    gain = merit.query("is_chosen").merit - merit.query("is_baseline").merit
    assert len(gain) == 5
    assert (gain > 0).all()


def test_a_bare_dbt_test_checks_what_dbt_run_built(small):
    assert "WARN=1 ERROR=0" in small.dbt("test")


def test_the_dbt_tests_catch_damaged_results(small, project):
    project.warehouse = project.folder / "renamed.duckdb"
    shutil.copy(small.warehouse, project.warehouse)
    project.rows("""
        update marts.price_model_parameters set r_hat = 1.2 where parameter = 'sigma';
        update stallwise_state.metrics set value = 9 where method = 'lightgbm';
        update marts.deal_probabilities set deal_probability = 1.1 where listing_id = 'L000001';
        update marts.listing_ratings set rating_count = rating_count + 1, adjusted_rating = 6 where rank = 1;
        delete from marts.shop_neighbors where rank = 2;
        update marts.shop_segments set shop_id = 'S000001' where shop_id = 'S000002';
        insert into marts.recommendations
            select user_id, 11, listing_id, -1, 'popularity' from staging.stg_purchases limit 1;
        update marts.shop_ratings set shop_id = 'unknown' where rank = 1;
    """)
    output = project.dbt("test", "--select", "test_type:data", fails=True, parses=True)
    assert "Warning in test beats_baseline_fit_deals" in output
    for name in (
        "sampler_has_converged",
        "deal_probabilities_ranges",
        "listing_ratings_keeps_every_vote",
        "within_rating_scale_listing_ratings",
        "shop_neighbors_ranks",
        "shop_segments_key",
        "recommendations_are_new_and_active",
        "relationships_shop_ratings",
    ):
        assert f"Failure in test {name}" in output


@pytest.mark.parametrize("table", MARTS)
def test_one_table_builds_alone_with_only_its_libraries(table, small, project):
    output = project.build(table, data_dir=small.data_dir, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(cmdstanpy|lightgbm|tensorflow)$", output, re.MULTILINE))
    assert imported == HEAVY_LIBRARIES.get(table, set())
    assert len(project.mart(table)) == len(small.mart(table)) > 0


def test_the_order_of_rows_and_the_file_format_change_nothing(small, project):
    project.data_dir.mkdir()
    for path in small.data_dir.glob("*.csv"):
        shuffled = pd.read_csv(path, dtype=str).sample(frac=1, random_state=0)
        shuffled.to_parquet(project.data_dir / f"{path.stem}.parquet", index=False)
    project.dbt("run", data_dir=project.data_dir)
    for table in RESULTS:
        pd.testing.assert_frame_equal(project.mart(table), small.mart(table), obj=table)
