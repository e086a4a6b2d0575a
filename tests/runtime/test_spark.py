"""A standalone cluster on loopback, with two worker processes."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from servers import free_port, kill_tree, wait_for

pytestmark = pytest.mark.slow

SCORED = [
    *("price_suggestions", "deal_probabilities", "comment_toxicity", "clean_descriptions", "similar_listings"),
    *("recommendations", "shop_neighbors", "shop_segments"),
]
TASKS = [
    *("ScorePrices", "ScoreDeals", "Moderator", "JudgeSentences", "FindNearest", "RerankCandidates"),
    *("MakeLists", "PpmiProfiles"),
]
LOOPBACK = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}


@dataclass
class Cluster:
    folder: Path
    stack: ExitStack

    def __post_init__(self):
        port, self.page = free_port(), free_port()
        self.address, self.shared = f"spark://127.0.0.1:{port}", self.folder / "shared folder"
        self.shared.mkdir()
        (self.folder / "spark-defaults.conf").write_text("spark.master.rest.enabled false\nspark.ui.enabled false\n")
        self.start("deploy.master.Master", "--host", "127.0.0.1", "--port", port, "--webui-port", self.page)
        wait_for(self.workers_alive_is(0))
        options = "--cores", "1", "--memory", "1g", "--webui-port", "0", self.address
        self.workers = [self.start("deploy.worker.Worker", "--work-dir", self.folder / name, *options) for name in "ab"]
        wait_for(self.workers_alive_is(2))

    def start(self, name, *arguments):
        import pyspark

        home = Path(pyspark.__file__).parent
        places = {"SPARK_HOME": str(home), "SPARK_CONF_DIR": str(self.folder)}
        process = subprocess.Popen(
            [home / "bin/spark-class", f"org.apache.spark.{name}", *arguments],
            env=os.environ | LOOPBACK | places,
            stdout=self.stack.enter_context((self.folder / "cluster.log").open("a")),
            stderr=subprocess.STDOUT,
            cwd=self.folder,
        )
        self.stack.callback(kill_tree, process)
        return process

    def workers_alive_is(self, count):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return lambda: json.load(direct.open(f"http://127.0.0.1:{self.page}/json/"))["aliveworkers"] == count

    def tasks(self, worker, event):
        return sum(log.read_text().count(f"{event} task") for log in self.folder.glob(f"{worker}/*/*/stderr"))

    def build(self, project, *tables, address=None, **settings):
        settings |= {"engine": "spark", "spark_address": address or self.address, "spark_folder": self.shared}
        selection = ["--select", *(f"+{table}" for table in tables), "--exclude", "test_type:unit"]
        process = project.start("build", *selection, env=LOOPBACK, data_dir=project.data_dir, **settings)
        self.stack.callback(kill_tree, process)
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    pytest.importorskip("pyspark", reason="run `make spark`")
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("spark"), stack)


@pytest.fixture
def unbuilt(small, tmp_path):
    project = small.copy_to(tmp_path)
    for built in (project.warehouse, project.published, project.folder / "published.json"):
        built.unlink()
    return project


def assert_same_tables(process, found, expected, tables):
    output = process.communicate()[0]
    assert not process.returncode, output[-6000:]
    for table in tables:
        assert len(expected.mart(table))
        pd.testing.assert_frame_equal(found.mart(table), expected.mart(table), check_exact=True, obj=table)


def test_two_workers_give_the_local_results_although_one_is_killed_at_work(cluster, small, unbuilt):
    build = cluster.build(unbuilt, *SCORED)
    wait_for(lambda: cluster.tasks("a", "Finished") and cluster.tasks("b", "Finished"))
    wait_for(lambda: cluster.tasks("a", "Finished") < cluster.tasks("a", "Running"))
    kill_tree(cluster.workers[0])
    finished = cluster.tasks("b", "Finished")
    assert_same_tables(build, unbuilt, small, SCORED)
    assert cluster.tasks("b", "Finished") > finished
    log = (unbuilt.folder / "logs/dbt.log").read_text()
    for work in TASKS:
        assert f"batches of {work}" in log
    assert not list(cluster.shared.iterdir())


def test_spark_connect_gives_the_local_results(cluster, small, unbuilt):
    port = free_port()
    cluster.start(
        "deploy.SparkSubmit",
        *("--master", cluster.address, "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *("--conf", "spark.connect.grpc.binding.address=127.0.0.1"),
        *("--conf", f"spark.connect.grpc.binding.port={port}", "spark-internal"),
    )
    wait_for(lambda: socket.create_connection(("127.0.0.1", port))).close()
    build = cluster.build(unbuilt, "shop_neighbors", address=f"sc://127.0.0.1:{port}")
    assert_same_tables(build, unbuilt, small, ["shop_neighbors"])
    assert cluster.tasks("[ab]", "Finished")
