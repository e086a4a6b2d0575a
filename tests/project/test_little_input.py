"""What cannot be done is skipped with a reason, and the rest builds."""

import pandas as pd
import pytest
from support import FITS, RESULTS, slow

from stallwise.cli.commands import main

INPUTS = ("listings", "descriptions", "ratings", "purchases", "events", "comments", "shops")
PRICES = {"prices", "prices.suggestions", "prices.regressions"}


@pytest.fixture(scope="module")
def inputs(small):
    return {name: pd.read_csv(small.data_dir / f"{name}.csv", dtype=str) for name in INPUTS}


def fitted(project):
    """The fits that ran, once the report has been written from them."""
    main(["report", "--published", str(project.published), "--output", str(project.folder / "report.html")])
    runs = project.runs()
    assert runs.keys() == FITS
    assert all(status == "fitted" or (status == "skipped" and reason) for status, reason in runs.values())
    return {analysis for analysis, (status, _) in runs.items() if status == "fitted"}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["listings"], PRICES | {"deals", "similar_listings"}),
        *slow((["descriptions", "purchases", "comments", "shops"], {"recommendations", "toxicity", "shops"})),
    ],
)
def test_some_inputs_build_without_the_others(project, inputs, names, expected):
    project.write(**{name: inputs[name] for name in names}).build(text_encoder="none")
    assert fitted(project) == expected
    assert dict(project.rows("select input, rows_read from marts.input_summary")) == {
        name: len(inputs[name]) for name in names
    }
    assert (
        "<strong>Skipped:</strong> there are no ratings. What enables it: a ratings input"
        in (project.folder / "report.html").read_text()
    )


@pytest.mark.parametrize("count", [5, *slow(0, 1)])
def test_inputs_of_a_few_rows_build(project, inputs, count):
    output = project.write(**{name: rows.head(count) for name, rows in inputs.items()}).build()
    expected = {"ratings", "recommendations", "similar_listings.topics"} | (
        {"similar_listings"} if count > 1 else set()
    )
    assert fitted(project) == (expected if count else set())
    assert f"deals skipped: {project.runs()['deals'][1]}" in output
    votes = inputs["ratings"].head(count).drop_duplicates(["user_id", "listing_id"])
    assert project.mart("listing_ratings").rating_count.sum() == len(votes)


@pytest.mark.slow
def test_analyses_switched_off_leave_empty_tables_of_the_usual_types(project, small):
    project.build(data_dir=small.data_dir, **{f"{name}_method": "none" for name in FITS if "." not in name})
    assert fitted(project) == set()
    for table in RESULTS:
        assert project.mart(table).empty or table in ("listing_overview", "shop_scorecards"), table
        assert project.rows(f"describe marts.{table}") == small.rows(f"describe marts.{table}")
