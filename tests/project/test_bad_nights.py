"""What must not reach readers, and how a build says that it stopped."""

import json
import os
import socket
import subprocess
import sys
import threading

import pandas as pd
import pytest
from support import ROOT, holding, last_line

from stallwise.warehouse import build_start

RATINGS = pd.DataFrame({"listing_id": range(200), "rating": [1, 2, 3, 4, 5] * 40})
SETTINGS_ONLY = "run", "--select", "build_settings"


@pytest.fixture
def built(project):
    project.write(ratings=RATINGS).build("listing_ratings")
    return project


def test_a_sharp_change_stops_before_any_fit_until_it_is_accepted(built):
    published, settings = built.published.read_bytes(), {"data_dir": built.data_dir}
    built.write(ratings=RATINGS[:20])
    stop = last_line(built.dbt("run", "--select", "+listing_ratings", fails=True, **settings))
    assert "Stopped: The ratings differ sharply from the last good build's: rows went from 200 to 20." in stop
    assert "accept_changes" in stop
    assert built.rows("select input, earlier, now from marts.input_changes where is_sharp") == [("ratings", 200, 20)]
    assert "were refused" in last_line(built.dbt("run", "--select", "fit_ratings", fails=True, **settings))
    built.dbt("test", "--select", "listing_ratings_key")
    assert built.rows("select count(*) from marts.model_runs") == [(1,)]
    assert built.published.read_bytes() == published

    built.build("listing_ratings", accept_changes=True)
    assert built.rows("select count(*) from marts.listing_ratings", published=True) == [(20,)]


@pytest.mark.parametrize("mode", ["--empty", "--sample=3 days"])
def test_a_dry_run_fits_and_publishes_nothing_and_costs_no_model(built, mode):
    published = built.published.read_bytes()
    output = built.dbt("build", mode, "--select", "+listing_ratings", data_dir=built.data_dir)
    assert "nothing was fitted or published" in last_line(output)
    built.dbt("test", "--select", "+listing_ratings")
    assert built.published.read_bytes() == published
    built.build("listing_ratings")
    assert built.rows("select status from marts.model_runs order by run_id") == [("fitted",), ("reused",)]


def test_the_published_file_belongs_to_one_warehouse_and_a_damaged_list_is_named(built):
    published, first, contents = built.published.read_bytes(), built.warehouse, built.folder / "published.json"
    built.places["STALLWISE_WAREHOUSE"] = str(built.folder / "second.duckdb")
    stop = last_line(built.build("listing_ratings", fails=True, env={}))
    assert "is published from the schema marts of warehouse.duckdb. Give this warehouse a folder of its own" in stop

    built.places["STALLWISE_WAREHOUSE"] = str(first)
    contents.write_text(json.dumps(json.loads(contents.read_text()) | {"schema": "prod_stallwise"}))
    assert "the schema prod_stallwise" in last_line(built.dbt("test", "--select", "listing_ratings", fails=True))
    for damaged in ('{"dataset": "sho', "[]"):
        contents.write_text(damaged)
        assert "published.json is damaged. Delete it" in last_line(built.dbt(*SETTINGS_ONLY, fails=True, data_dir="."))
    assert built.published.read_bytes() == published


def test_a_closed_warehouse_is_one_short_message_and_the_profiles_retries_wait_for_it(project):
    project.dbt(*SETTINGS_ONLY)
    profile = (ROOT / "profiles.yml").read_text() + "      retries: {connect_attempts: 6, query_attempts: 2}\n"
    (project.folder / "profiles.yml").write_text(profile)
    with holding(project.warehouse) as reader:
        output = project.dbt(*SETTINGS_ONLY, fails=True)
        assert "is open in another program" in last_line(output)
        assert "Traceback" not in output
        threading.Timer(4, reader.kill).start()
        project.write(ratings=RATINGS)
        project.dbt("build", "-s", "+listing_ratings", "--profiles-dir", project.folder, data_dir=project.data_dir)
    assert project.published.exists()

    project.places["STALLWISE_WAREHOUSE"] = str(project.folder / "absent/warehouse.duckdb")
    assert "cannot be opened for writing" in last_line(project.dbt(*SETTINGS_ONLY, fails=True))


def test_a_read_only_folder_is_named(project, monkeypatch):
    project.dbt(*SETTINGS_ONLY)
    # The tests may run as root, who can write anywhere.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != project.folder and access(path, mode))
    assert f"folder {project.folder} is read-only" in last_line(project.dbt(*SETTINGS_ONLY, fails=True))


def test_a_retry_keeps_to_memory_gb(project, monkeypatch):
    project.write(ratings=RATINGS).build("listing_ratings", ratings_path="later.csv", memory_gb=2, fails=True)
    (project.data_dir / "later.csv").write_text(RATINGS.to_csv(index=False))
    limits = []
    monkeypatch.setattr(build_start, "_limit_duckdb", lambda session, gigabytes, _: limits.append(gigabytes))
    project.dbt("retry", data_dir=project.data_dir, ratings_path="later.csv", memory_gb=2)
    assert set(limits) == {2}


def test_an_unreachable_spark_stops_the_build_at_its_start(project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}"
        for address in (f"spark://{place}", f"sc://{place}/;token=hidden"):
            stop = last_line(project.dbt(*SETTINGS_ONLY, engine="spark", spark_address=address, fails=True))
            assert f"Spark cannot be reached at {place} (" in stop
            assert "hidden" not in stop


def test_a_build_ends_with_a_summary(demo):
    summary = (demo.folder / "output.txt").read_text().partition("Done. PASS")[2].splitlines()[1:]
    [(listings,)] = demo.rows("select count(*) from staging.stg_listings")
    [(error,)] = demo.rows(
        "select value from marts.model_metrics where analysis = 'ratings' and is_chosen and is_primary"
    )
    assert len(summary) <= 14
    assert "Loaded from demo" in summary[0]
    assert f"{listings:,} listings" in summary[0]
    assert any("ratings: fitted" in line and f"{error:.3g}" in line for line in summary)
    assert summary[-1].endswith(f"tables to {demo.published}")


@pytest.mark.parametrize("module", ["runtime.onnx_session", "text.pretrained"])
def test_telemetry_is_off_before_its_library_is_imported(module):
    script = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None), os.environ.pop("HF_HUB_DISABLE_TELEMETRY", None)
import stallwise.{module}
assert not {{"onnxruntime", "huggingface_hub"}} & sys.modules.keys()
from huggingface_hub import constants
print(os.environ["ORT_DISABLE_TELEMETRY"], constants.HF_HUB_DISABLE_TELEMETRY)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "True"]
