"""Reading from and publishing to a real S3 server."""

import glob
import json
import os
import socket
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from servers import HOST
from support import RESULTS, ROOT, assert_no_secret, assert_same_staged_rows, last_line, settings_with

from stallwise.runtime.errors import UserError
from stallwise.warehouse.downloads import Downloads

RATINGS = pd.DataFrame({"listing_id": range(50), "rating": [1, 2, 3, 4, 5] * 10})
KEYS = ["a.csv", "b [1].csv", "notes.md", "ratings/2024/one.csv", "ratings/two.csv", "photos/1.jpg"]


def put(s3, path, content):
    with s3.open_output_stream(path, compression=None) as remote:
        remote.write(content)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("a.csv", KEYS[:1]),
        ("b [1].csv", KEYS[1:2]),
        ("*.csv", KEYS[:2]),
        ("ratings/", KEYS[3:5]),
        ("rat*", KEYS[3:5]),
        ("ratings/**/*.csv", KEYS[3:5]),
        ("*/2024/*", KEYS[3:4]),
    ],
)
def test_a_path_finds_in_s3_what_it_would_on_disk(s3, tmp_path, pattern, expected):
    for key in KEYS:
        put(s3, f"shop/keys/{key}", key.encode())
    settings = settings_with(ratings_path=f"s3://shop/keys/{pattern}")
    local = Downloads(tmp_path / "[downloads]").of_inputs(settings)["ratings_path"]
    found = [Path(local)] if Path(local).exists() else map(Path, glob.glob(local, recursive=True))  # noqa: PTH207
    files = [file for path in found for file in [path, *path.rglob("*")] if file.is_file()]
    assert sorted(file.read_text() for file in files) == expected


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("s3://shop/absent", "where there is no file"),
        ("s3://absent/exports", "where there is no file"),
        ("s3://shop/../exports", "which no file can have"),
        ("s3://key:sesame@shop/exports", "Keys belong in AWS_ACCESS_KEY_ID"),
    ],
)
def test_a_wrong_address_is_named(s3, tmp_path, address, message):
    with pytest.raises(UserError, match=message) as stop:
        Downloads(tmp_path).of_inputs(settings_with(data_dir=address))
    assert "sesame" not in str(stop.value)


def test_a_preset_or_a_model_in_s3_becomes_a_local_copy(s3, tmp_path):
    put(s3, "shop/own/preset.yml", b"preset")
    put(s3, "shop/own/encoder/onnx/model.onnx", b"network")
    given = {"preset": "s3://shop/own/preset.yml", "text_encoder": "s3://shop/own/encoder", "dataset": "s3://name"}
    local = Downloads(tmp_path / "settings").of_settings(given)
    assert Path(local["preset"]).read_text() == "preset"
    assert Path(local["text_encoder"], "onnx/model.onnx").read_text() == "network"
    assert local["dataset"] == "s3://name"


def test_the_demo_goes_in_and_out_with_the_tables_that_files_give(s3, small, tmp_path, monkeypatch):
    project = small.copy_to(tmp_path)
    for file in project.data_dir.glob("*.csv"):
        key = {"ratings": "ratings/part.csv", "shops": "other/sellers.csv"}.get(file.stem, file.name)
        put(s3, f"shop/exports/{key}", file.read_bytes())
    put(s3, "shop/exports/photos/1.jpg", b"")
    put(s3, "shop/statuses.csv", (ROOT / "seeds/cancelled_statuses.csv").read_bytes())
    monkeypatch.setenv("STALLWISE_DESTINATION", "s3://shop/results")
    settings = {"shops_path": "other/*.csv", "seed_paths": {"cancelled_statuses": "s3://shop/statuses.csv"}}
    output = project.build(data_dir="s3://shop/exports/", dataset="small", publish="parquet", **settings)

    assert_same_staged_rows(project, small)
    for table in RESULTS:
        pd.testing.assert_frame_equal(project.mart(table), small.mart(table), obj=table)
        local = pq.read_table(project.folder / f"published_parquet/{table}.parquet")
        assert pq.read_table(f"shop/results/{table}.parquet", filesystem=s3).equals(local)
    assert "s3://shop/exports/ratings/part.csv" in set(project.mart("input_summary").file)
    assert not list(project.folder.rglob("*.jpg"))
    assert_no_secret(project, output)


@contextmanager
def relay(port, at, act):
    """Passes requests on to the server until one holds `at`. It then calls `act`, and drops every connection."""
    is_cut = threading.Event()

    def pump(source, target):
        with suppress(OSError), source, target:
            while (data := source.recv(2**16)) and not is_cut.is_set():
                if at in data:
                    act()
                    is_cut.set()
                    break
                target.sendall(data)
            for end in (source, target):
                end.shutdown(socket.SHUT_RDWR)

    def serve():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection((HOST, port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=pump, args=pair, daemon=True).start()

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://{HOST}:{listener.getsockname()[1]}"


def test_a_kill_a_dropped_connection_and_a_wrong_key_each_leave_the_old_tables(s3, project, monkeypatch):
    def published_rows():
        return len(pq.read_table("shop/nightly/listing_ratings.parquet", filesystem=s3))

    monkeypatch.setenv("STALLWISE_DESTINATION", "s3://shop/nightly")
    settings = {"data_dir": "s3://shop/night", "publish": "parquet"}
    put(s3, "shop/night/ratings/old.csv", RATINGS[:45].to_csv(index=False).encode())
    project.build("listing_ratings", **settings)
    assert json.loads(s3.open_input_file("shop/nightly/published.json").read())["dataset"] == "s3://shop/night"
    put(s3, "shop/night/ratings/new.csv", RATINGS.to_csv(index=False).encode())
    s3.delete_file("shop/night/ratings/old.csv")
    project.dbt("run", "--select", "+listing_ratings", **settings)
    assert list(project.rows("select count(*) from staging.stg_ratings")) == [(50,)]
    command, port = ("test", "--select", "+listing_ratings"), int(os.environ["AWS_ENDPOINT_URL"].rpartition(":")[2])

    builds = []
    for act in (lambda: builds[-1].kill(), lambda: None):
        # listing_ratings has been uploaded by then.
        with relay(port, b"model_runs.parquet", act) as endpoint:
            builds.append(project.start(*command, env={"AWS_ENDPOINT_URL_S3": endpoint}))
            output = builds[-1].communicate()[0]
        assert builds[-1].returncode
        assert published_rows() == 45
    assert "Stopped: Publishing to s3://shop/nightly failed" in last_line(output)

    wrong = {"AWS_SECRET_ACCESS_KEY": "closesesame"}
    for output, stop in (
        (project.dbt(*command, fails=True, env=wrong), "Publishing to s3://shop/nightly failed"),
        (project.build("listing_ratings", fails=True, env=wrong, **settings), "(data_dir) cannot be read"),
    ):
        assert stop in last_line(output)
        assert_no_secret(project, output)
    assert published_rows() == 45
    project.build("listing_ratings", **settings)
    assert published_rows() == 50
