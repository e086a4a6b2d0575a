"""Running the dbt project as a user does, in a folder of its own, and the library without dbt."""

import contextlib
import gc
import io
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

from stallwise.demo.files import Size
from stallwise.warehouse.dbt_process import run_dbt
from stallwise.warehouse.nodes import open_context
from stallwise.warehouse.settings import check_settings, settings_row
from stallwise.warehouse.state import open_state

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
MARTS = sorted(path.stem for path in ROOT.glob("models/marts/*/*.sql"))
RESULTS = sorted(path.stem for path in ROOT.glob("models/marts/*/*.sql") if path.parent.name not in ("inputs", "runs"))
SMALL = Size(listings=400, shops=32, users=300, purchases=4000, ratings=1500, comments=600)
FITS = {
    name
    for path in ROOT.glob("src/stallwise/analyses/**/analysis.py")
    for name in re.findall(r'^    name = "(.*)"$', path.read_text(), re.MULTILINE)
}


@cache
def parsed_manifest():
    """Parsing is half of a small build's time, and dbt repeats it whenever a var changes.

    Settings are read when a run starts, so one manifest serves them all, but for `<input>_model`, which is an edge.
    """
    with tempfile.TemporaryDirectory() as folder:
        Project(Path(folder)).dbt("parse", env={})
        return Path(folder, "target", "partial_parse.msgpack").read_bytes()


def fresh_manifest():
    """A run changes the manifest that it is given."""
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import extended_mashumuro_decoder

    manifest = Manifest.from_msgpack(parsed_manifest(), decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    return manifest


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse.duckdb"
        self.published = folder / "published.duckdb"
        self.data_dir = folder / "data"
        self.places = {
            "STALLWISE_WAREHOUSE": str(self.warehouse),
            "DBT_TARGET_PATH": str(folder / "target"),
            "DBT_LOG_PATH": str(folder / "logs"),
        }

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

    def start(self, *arguments, env=None, **settings):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        environment = os.environ | self.places | (env or {})
        return subprocess.Popen([BIN / "dbt", *_command(arguments, settings)], cwd=ROOT, env=environment, **pipes)

    def dbt(self, *arguments, fails=False, env=None, **settings):
        """dbt's output, after checking that it passed or failed as expected. With `env`, from a process of its own."""
        if env is None:
            output, has_failed = self._in_process(_command(arguments, settings))
        else:
            process = self.start(*arguments, env=env, **settings)
            output, has_failed = process.communicate()[0], bool(process.returncode)
        assert has_failed == fails, output[-6000:]
        return output

    def _in_process(self, command):
        manifest, output = fresh_manifest(), io.StringIO()
        with pytest.MonkeyPatch.context() as patch, contextlib.chdir(ROOT), contextlib.redirect_stdout(output):
            for name, value in self.places.items():
                patch.setenv(name, value)
            failures = run_dbt(command, manifest)
        # A model's relations keep the warehouse open until they are collected.
        gc.collect()
        return output.getvalue(), bool(failures)

    def build(self, *tables, **options):
        """`dbt build` on data_dir, of these tables or of everything."""
        selection = ["--select", *(f"+{table}" for table in tables)] if tables else []
        return self.dbt("build", *selection, **{"data_dir": self.data_dir} | options)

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


def _command(arguments, settings):
    return ["--no-use-colors", *map(str, arguments), *(["--vars", json.dumps(settings, default=str)] * bool(settings))]


def heavy_imports(output):
    """From the output of a process that ran with PYTHONPROFILEIMPORTTIME."""
    return set(re.findall(r"\| +(cmdstanpy|gensim|lightgbm|onnxruntime|statsmodels|tensorflow)$", output, re.MULTILINE))


def settings_with(**given):
    return check_settings(given, ROOT)


def new_context(**given):
    """On an empty warehouse in memory, with its state and one load."""
    session = duckdb.connect()
    open_state(session)
    session.execute("insert into stallwise_state.loads (load_number, dataset) values (1, 'first')")
    return open_context(session, session.from_arrow(settings_row(settings_with(**given))))


def slow(*cases):
    """Cases of a parametrised test that only `make test-all` runs."""
    return [pytest.param(*(case if isinstance(case, tuple) else [case]), marks=pytest.mark.slow) for case in cases]


def holding(path):
    """A program that has this DuckDB file open, until it is killed."""
    script = "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"
    reader = subprocess.Popen([sys.executable, "-c", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    reader.stdout.readline()
    return reader


def last_line(output):
    return output.splitlines()[-1]


def assert_same_staged_rows(project, other):
    for (name,) in other.rows("select table_name from duckdb_tables() where starts_with(table_name, 'stg_')"):
        query = f"from staging.{name} order by all"
        assert project.rows(query) == other.rows(query), name


def assert_no_secret(project, output):
    """The test servers' passwords and keys all hold this word."""
    assert "sesame" not in output
    for file in (path for path in project.folder.rglob("*") if path.is_file()):
        assert b"sesame" not in file.read_bytes(), file
