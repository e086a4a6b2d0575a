"""Builds on real data, scored on answers that the build never sees. `make bench` runs every case."""

import json
import runpy

import duckdb
import pytest
from support import slow


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("price_mercari", {}),
        ("recommendations_films", {}),
        *slow(
            ("deals_avito", {}),
            ("shops_music", {}),
            ("similar_avito", {}),
            ("toxicity_jigsaw", {"toxicity_method": "linear"}),
        ),
    ],
)
def test_a_case_is_not_lost_to_the_best_reference(project, real_data, name, settings):
    case, yardstick = real_data / "cases" / name, runpy.run_path(str(real_data / "yardstick" / "score.py"))
    tables = yardstick["TABLES"][yardstick["task_of"](case)]
    project.build(*tables, data_dir=case / "data", **json.loads((case / "case.json").read_text())["vars"] | settings)
    with duckdb.connect(project.warehouse) as warehouse:
        figures = yardstick["score"](case, *(warehouse.table(f"marts.{table}").df() for table in tables))
    peers = json.loads((case / "peers.json").read_text())
    assert yardstick["lead"](figures, peers) >= 0
    assert not yardstick["shortfalls"](case, figures, peers)
