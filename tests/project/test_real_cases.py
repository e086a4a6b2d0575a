"""Whole builds on real data, scored on answers that the build never sees."""

import json
import runpy

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf


def build_case(project, case):
    project.build(data_dir=case / "data", **json.loads((case / "case.json").read_text())["vars"])


@pytest.mark.parametrize("name", ["deals_petfinder", "recommendations_books", "shops_grocery"])
def test_a_case_beats_the_textbook_method(project, real_data, name):
    case = real_data / "cases" / name
    build_case(project, case)
    yardstick = runpy.run_path(str(real_data / "yardstick" / "score.py"))
    with duckdb.connect(project.warehouse) as warehouse:
        tables = [
            warehouse.sql(f"from marts.{table}").df() for table in yardstick["TABLES"][yardstick["task_of"](case)]
        ]
    figures, peers = yardstick["score"](case, *tables), json.loads((case / "peers.json").read_text())
    assert yardstick["lead"](figures, {"textbook": peers["textbook"]}) > 0
    assert yardstick["lead"](figures, peers) > -0.05
    assert not yardstick["shortfalls"](case, figures, peers)


def test_mercari_shipping_slope_agrees_with_a_mixed_model(project, real_data):
    case = real_data / "cases" / "price_mercari"
    build_case(project, case)
    listings = pd.read_parquet(case / "data" / "listings.parquet").query("price > 0").fillna({"category": "none"})
    listings = listings.assign(y=np.log(listings.price), x=listings.seller_pays_shipping.astype(float))
    reference = smf.mixedlm("y ~ x", listings, groups=listings.category).fit()
    slope = project.mart("price_model_parameters").set_index("parameter").loc["slope"]
    assert slope["mean"] == pytest.approx(reference.params["x"], abs=0.003)
    assert slope.sd == pytest.approx(reference.bse["x"], rel=0.05)
