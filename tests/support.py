"""Running the dbt project as a user does, in a folder of its own."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import duckdb
import pandas as pd

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
MARTS = sorted(path.stem for path in ROOT.glob("models/marts/*/*.sql"))
RESULTS = [
    path.stem for path in sorted(ROOT.glob("models/marts/*/*.sql")) if path.parent.name not in ("inputs", "runs")
]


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
        self.data_dir = folder / "data"

    def write(self, **files):
        """Each keyword is an input, as CSV text or a DataFrame."""
        self.data_dir.mkdir(exist_ok=True)
        for name, rows in files.items():
            text = rows if isinstance(rows, str) else rows.to_csv(index=False)
            (self.data_dir / f"{name}.csv").write_text(text, encoding="utf-8")
        return self

    def dbt(self, *arguments, fails=False, env=None, parses=False, **settings):
        """dbt's output, after checking that it passed or failed as expected."""
        program = [BIN / "dbt"] if parses else [sys.executable, ROOT / "tests/parsed_dbt.py", manifest()]
        command = [*program, "--no-use-colors", *arguments]
        command += ["--vars", json.dumps(settings, default=str)] if settings else []
        places = {
            "STALLWISE_WAREHOUSE": str(self.warehouse),
            "DBT_TARGET_PATH": str(self.folder / "target"),
            "DBT_LOG_PATH": str(self.folder / "logs"),
        }
        done = subprocess.run(command, cwd=ROOT, env=os.environ | places | (env or {}), capture_output=True, text=True)
        output = done.stdout + done.stderr
        assert bool(done.returncode) == fails, output
        return output

    def build(self, *tables, **options):
        """`dbt build` on data_dir, of these tables or of everything."""
        selection = ["--select", *(f"+{table}" for table in tables)] if tables else []
        return self.dbt("build", *selection, **{"data_dir": self.data_dir} | options)

    def rows(self, query):
        with duckdb.connect(self.warehouse) as warehouse:
            return warehouse.execute(query).fetchall()

    def mart(self, name):
        with duckdb.connect(self.warehouse) as warehouse:
            return warehouse.sql(f"from marts.{name} order by all").df()

    def runs(self):
        latest = self.rows("select analysis, status, reason from marts.model_runs where is_latest")
        return {analysis: (status, reason) for analysis, status, reason in latest}

    def input(self, name):
        return pd.read_csv(self.data_dir / f"{name}.csv")
