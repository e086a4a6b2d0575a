"""What cannot be done is skipped with a reason, and the rest builds."""

import pandas as pd
import pytest
from support import RESULTS

from stallwise.demo.files import Size, write_demo

FITTED_FROM = {
    "listings": {"prices", "deals"},
    "descriptions": set(),
    "ratings": {"ratings", "recommendations"},
    "purchases": {"recommendations"},
    "comments": set(),
    "shops": set(),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_demo(folder, Size(listings=200, shops=16, users=100, purchases=1000, ratings=600, comments=20))
    return {name: pd.read_csv(folder / f"{name}.csv", dtype=str) for name in FITTED_FROM}


def fitted(project):
    runs = project.runs()
    assert len(runs) == 5
    assert all(status == "fitted" or (status == "skipped" and reason) for status, reason in runs.values())
    return {analysis for analysis, (status, _) in runs.items() if status == "fitted"}


@pytest.mark.parametrize("name", FITTED_FROM)
def test_any_one_input_builds_alone(project, inputs, name):
    project.write(**{name: inputs[name]}).build()
    assert fitted(project) == FITTED_FROM[name]
    assert project.rows("select input, rows_read from marts.input_summary") == [(name, len(inputs[name]))]


@pytest.mark.parametrize("count", [0, 1, 5])
def test_inputs_of_a_few_rows_build(project, inputs, count):
    output = project.write(**{name: rows.head(count) for name, rows in inputs.items()}).build()
    assert fitted(project) == ({"ratings"} if count else set())
    assert f"deals skipped: {project.runs()['deals'][1]}" in output
    votes = inputs["ratings"].head(count).drop_duplicates(["user_id", "listing_id"])
    assert project.mart("listing_ratings").rating_count.sum() == len(votes)


def test_analyses_switched_off_leave_empty_tables_of_the_usual_types(project, demo):
    project.dbt("build", **{f"{analysis}_method": "none" for analysis in demo.runs()})
    assert fitted(project) == set()
    for table in RESULTS:
        assert project.mart(table).empty
        assert project.rows(f"describe marts.{table}") == demo.rows(f"describe marts.{table}")
