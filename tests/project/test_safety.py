"""A mistake in a command costs nothing, and results never mix data sets."""

import re

import pytest
from support import RESULTS

RATINGS = "listing_id,rating\nmine,5\n"


def test_mistakes_leave_a_real_warehouse_as_it_was(project):
    project.write(ratings=RATINGS).build("listing_ratings")
    (project.folder / "empty").mkdir()

    assert "would replace it with the demo" in project.dbt("run", "--select", "+input_files", fails=True)
    assert "which does not exist" in project.build("listing_ratings", data_dir=project.folder / "typo", fails=True)
    assert "holds no input" in project.build("listing_ratings", data_dir=project.folder / "empty", fails=True)
    assert project.rows("select listing_id from marts.listing_ratings") == [("mine",)]
    assert project.runs()["ratings"][0] == "fitted"

    project.change("update stallwise_state.format set version = 99")
    assert "from a later release" in project.dbt("run", "--select", "+input_files", fails=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"datadir": "x"}, "no setting datadir. The closest is data_dir"), ({"data_dir": None}, "data_dir is empty")],
)
def test_a_bad_setting_fails_before_any_work(project, settings, message):
    output = project.dbt("run", fails=True, **settings)
    assert message in output
    assert re.findall(r"START .* model (\S+)", output) == ["staging.build_settings"]


def test_a_run_that_skips_the_settings_refuses_other_vars(project):
    only = ["run", "--select", "listing_ratings"]
    assert "skips the model build_settings" in project.dbt(*only, data_dir=project.data_dir, fails=True)
    project.write(ratings=RATINGS).build("listing_ratings")
    assert "skips the model build_settings" in project.dbt(*only, data_dir=project.data_dir, rating_max=9, fails=True)
    project.dbt(*only, data_dir=project.data_dir)


def test_a_retry_refuses_other_vars_unless_it_retries_the_settings(project):
    project.write(ratings=RATINGS).build("listing_ratings", rating_max="ten", fails=True)
    project.dbt("retry", data_dir=project.data_dir, ratings_path="later.csv", fails=True)
    (project.data_dir / "later.csv").write_text(RATINGS)
    assert "skips the model build_settings" in project.dbt("retry", data_dir=project.data_dir, fails=True)
    project.dbt("retry", data_dir=project.data_dir, ratings_path="later.csv")
    assert project.rows("select listing_id from marts.listing_ratings", published=True) == [("mine",)]


def test_no_result_keeps_rows_of_another_data_set_even_when_a_fit_fails(small, tmp_path):
    project = small.copy_to(tmp_path)
    assert all(len(project.mart(table)) for table in set(RESULTS) - {"toxicity_losses"})

    project.data_dir = project.folder / "second"
    listings = "listing_id,category,price\n" + "".join(f"{n},{n % 3},{n + 1}\n" for n in range(30))
    output = project.write(listings=listings, ratings=RATINGS).build(fails=True, env={"CMDSTAN": str(project.folder)})

    assert "holds no CmdStan" in output
    filled = {table for table in RESULTS if len(project.mart(table)) and not table.startswith("price_regression")}
    assert filled == {"listing_ratings", "listing_overview"}
    assert project.rows("select listing_id from marts.listing_ratings") == [("mine",)]
    assert project.runs()["prices"][0] == "failed"
    assert project.rows("select distinct dataset from marts.model_runs", published=True) == [("small",)]


def test_paths_and_column_names_are_only_text(project):
    project.data_dir = project.folder / "it's [a] {{ 1 + 1 }} folder"
    project.write(ratings='"the ""id""; it\'s {{ x }}",Stars\nmine,5\n')
    columns = {"listing_id": 'the "id"; it\'s {{ x }}', "rating": "stars"}
    project.build("listing_ratings", ratings_columns=columns)
    assert project.rows("select listing_id from marts.listing_ratings") == [("mine",)]
