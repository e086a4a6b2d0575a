"""Running the dbt project as a user does, in a folder of its own."""

import atexit
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import yaml

from stallwise.demo.files import Size

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
MARTS = sorted(path.stem for path in ROOT.glob("models/marts/*/*.sql"))
RESULTS = sorted(path.stem for path in ROOT.glob("models/marts/*/*.sql") if path.parent.name not in ("inputs", "runs"))
FITS = {"ratings", "prices", "prices.suggestions", "prices.regressions", "deals", "similar_listings"}
FITS |= {"similar_listings.topics", "toxicity", "recommendations", "shops"}
SMALL = Size(listings=400, shops=32, users=300, purchases=4000, ratings=1500, comments=600)


@cache
def manifest():
    project = Project(Path(tempfile.mkdtemp()))
    atexit.register(shutil.rmtree, project.folder)
    project.dbt("parse", parses=True)
    return project.folder / "target" / "partial_parse.msgpack"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse.duckdb"
        self.published = folder / "published.duckdb"
        self.data_dir = folder / "data"

    def copy_to(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target", "logs"))
        return Project(folder)

    def write(self, **files):
        """Each keyword is an input, as CSV text or a DataFrame."""
        self.data_dir.mkdir(exist_ok=True)
        for name, rows in files.items():
            text = rows if isinstance(rows, str) else rows.to_csv(index=False)
            (self.data_dir / f"{name}.csv").write_text(text, encoding="utf-8")
        return self

    def start(self, *arguments, env=None, parses=False, **settings):
        program = [BIN / "dbt"] if parses else [sys.executable, ROOT / "tests/parsed_dbt.py", manifest()]
        command = [*program, "--no-use-colors", *arguments]
        command += ["--vars", json.dumps(settings, default=str)] if settings else []
        places = {
            "STALLWISE_WAREHOUSE": str(self.warehouse),
            "DBT_TARGET_PATH": str(self.folder / "target"),
            "DBT_LOG_PATH": str(self.folder / "logs"),
        }
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=ROOT, env=os.environ | places | (env or {}), **pipes)

    def dbt(self, *arguments, fails=False, **options):
        """dbt's output, after checking that it passed or failed as expected."""
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output[-6000:]
        return output

    def build(self, *tables, **options):
        """`dbt build` on data_dir, of these tables or of everything."""
        selection = ["--select", *(f"+{table}" for table in tables)] if tables else []
        # Unit tests read no data, so the demo's build runs them for all.
        return self.dbt("build", "--exclude", "test_type:unit", *selection, **{"data_dir": self.data_dir} | options)

    def rows(self, query, published=False):
        with duckdb.connect(self.published if published else self.warehouse, read_only=True) as warehouse:
            return warehouse.execute(query).fetchall()

    def change(self, query):
        with duckdb.connect(self.warehouse) as warehouse:
            return warehouse.execute(query).fetchall()

    def mart(self, name):
        with duckdb.connect(self.warehouse, read_only=True) as warehouse:
            return warehouse.sql(f"from marts.{name} order by all").df()

    def runs(self):
        latest = self.rows(
            "select concat_ws('.', analysis, part), status, reason from marts.model_runs where is_latest"
        )
        return {analysis: (status, reason) for analysis, status, reason in latest}

    def input(self, name):
        return pd.read_csv(self.data_dir / f"{name}.csv")


def heavy_imports(output):
    """From the output of a process that ran with PYTHONPROFILEIMPORTTIME."""
    return set(re.findall(r"\| +(cmdstanpy|gensim|lightgbm|onnxruntime|statsmodels|tensorflow)$", output, re.MULTILINE))


def recorded_session():
    """An empty warehouse with the state's tables."""
    session = duckdb.connect()
    session.execute("create schema stallwise_state")
    for table in yaml.safe_load((ROOT / "models/state.yml").read_text())["sources"][0]["tables"]:
        columns = ", ".join(f"{column['name']} {column['data_type']}" for column in table["columns"])
        session.execute(f"create table stallwise_state.{table['name']} ({columns})")
    return session


def slow(*cases):
    """Cases of a parametrised test that only `make test-all` runs."""
    return [pytest.param(*(case if isinstance(case, tuple) else [case]), marks=pytest.mark.slow) for case in cases]
