"""From a wheel, outside the checkout; and as a package in a project that has models of its own."""

import os
import site
import subprocess
import sys

import duckdb
import pytest
from support import BIN, ROOT

pytestmark = pytest.mark.dbt

HOST = {
    "dbt_project.yml": """
name: host
profile: host
flags: {indirect_selection: buildable, send_anonymous_usage_stats: false}
vars: {own_var: 1, purchases_model: stg_purchases, seed_paths: {cancelled_statuses: statuses.csv}, shop_min_buyers: 1}
on-run-end: "create table main.memory as select current_setting('memory_limit')"
""",
    "profiles.yml": "host: {target: dev, outputs: {dev: {type: duckdb, path: host.duckdb, schema: analytics, "
    "config_options: {memory_limit: 7GB}}}}",
    "packages.yml": f"packages: [{{local: '{ROOT}'}}]",
    "statuses.csv": "status_prefix\nstorniert\n",
    # The name of one of Stallwise's own models.
    "models/stg_purchases.sql": """
{{ config(materialized='table') }}
select n % 5 as user_id, 'shop' || n % 4 as shop_id, case when n = 0 then 'storniert' end as status from range(9) as t
    (n)
""",
}


def run(folder, *command):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("STALLWISE_W", "DBT_"))}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr
    return done.stdout


def test_a_wheel_makes_a_project_that_builds_the_demo(tmp_path):
    run(tmp_path, sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    run(tmp_path, sys.executable, "-m", "venv", "--without-pip", "env")
    python = tmp_path / "env/bin/python"
    run(tmp_path, sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
    # The other packages are borrowed, which spares minutes. A borrowed folder's own link to the checkout is not read.
    next(tmp_path.glob("env/lib/*/site-packages")).joinpath("borrowed.pth").write_text(site.getsitepackages()[0])
    assert str(tmp_path) in run(tmp_path, python, "-c", "import stallwise; print(stallwise.__file__)")

    run(tmp_path, python.with_name("stallwise"), "init", "shop")
    assert "  # data_dir: null" in (tmp_path / "shop/dbt_project.yml").read_text()
    run(tmp_path / "shop", python, "-c", "from dbt.cli.main import cli; cli()", "build", "--select", "+category_prices")
    run(tmp_path / "shop", python.with_name("stallwise"), "report")
    assert "Category models and their sampler" in (tmp_path / "shop/report.html").read_text()


def test_as_a_package_it_reads_the_hosts_models_and_keeps_to_its_own_schema(tmp_path):
    for name, text in HOST.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    run(tmp_path, BIN / "dbt", "deps")
    run(tmp_path, BIN / "dbt", "build", "--select", "+shop_neighbors", "+input_summary")
    with duckdb.connect(tmp_path / "host.duckdb") as host:
        assert host.sql(
            "select file, rows_loaded, rows_cancelled from analytics_stallwise.input_summary"
        ).fetchall() == [("stg_purchases", 8, 1)]
        assert len(host.sql("from analytics_stallwise.shop_neighbors").fetchall()) == 12
        assert host.sql("from main.memory").fetchall() == [("6.5 GiB",)]
        assert host.sql("show tables from analytics").fetchall() == [("stg_purchases",)]
    assert not (tmp_path / "published.duckdb").exists()
