"""Builds each real case through dbt, scores it, and runs the best reference method beside it.

    STALLWISE_REAL_DATA=DIR python benchmarks/cases.py [CASE ...]

DIR holds cases/ and yardstick/. The shop references need the package `implicit`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np

TASKS = ("deals", "recommendations", "shops")


def build(case: Path, tables: list[str], folder: Path) -> float:
    """The seconds of all the models after staging."""
    settings = json.loads((case / "case.json").read_text())["vars"] | {"data_dir": str(case / "data")}
    command = [str(Path(sys.executable).with_name("dbt")), "--quiet", "build", "--vars", json.dumps(settings)]
    places = {"STALLWISE_WAREHOUSE": str(folder / "case.duckdb"), "DBT_TARGET_PATH": str(folder)}
    selection = ["--select", *(f"+{table}" for table in tables)]
    subprocess.run(command + selection, cwd=Path(__file__).parent.parent, env=os.environ | places, check=True)
    nodes = json.loads((folder / "manifest.json").read_text())["nodes"]
    return sum(
        result["execution_time"]
        for result in json.loads((folder / "run_results.json").read_text())["results"]
        if result["unique_id"].startswith("model.") and nodes[result["unique_id"]]["schema"] != "staging"
    )


def main(real_data: Path, names: list[str]) -> None:
    sys.path.insert(0, str(real_data / "yardstick"))
    sys.dont_write_bytecode = True
    import peers
    import score

    print("| Case | Metric | Stallwise | Textbook | Best reference | Lead | Seconds | Reference seconds |")
    for case in sorted((real_data / "cases").glob("*/")):
        task = score.task_of(case)
        if task not in TASKS or (names and case.name not in names):
            continue
        with tempfile.TemporaryDirectory() as folder:
            seconds = build(case, score.TABLES[task], Path(folder))
            with duckdb.connect(Path(folder, "case.duckdb")) as warehouse:
                figures = score.score(case, *(warehouse.table(f"marts.{table}").df() for table in score.TABLES[task]))
        metric, stored = next(iter(figures)), json.loads((case / "peers.json").read_text())
        best = list(stored)[np.argmin([score.lead(figures, {name: stored[name]}) for name in stored])]
        reference = dict(peers.run(case, best))
        print(
            f"| {case.name} | {metric} | {figures[metric]} | {stored.get('textbook', {}).get(metric, '')} "
            f"| {reference[best][metric]} ({best}) | {score.lead(figures, reference):+.1%} "
            f"| {seconds:.1f} | {reference[best]['seconds']:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(os.environ["STALLWISE_REAL_DATA"]).resolve(), sys.argv[1:])
