"""One `dbt build`, with the seconds of each model and the peak memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Build:
    warehouse: Path
    seconds: dict[str, float]
    seconds_after_staging: float
    wall_seconds: float
    gigabytes: float


def real_data() -> Path:
    return Path(os.environ["STALLWISE_REAL_DATA"]).resolve()


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, since a build's peak memory would start from this one's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def wait_for(process: subprocess.Popen[bytes]) -> float:
    """Its peak memory, in gigabytes."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, process.args)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def start_build(folder: Path, settings: dict[str, Any], tables: list[str]) -> subprocess.Popen[bytes]:
    """Of these tables, or of all."""
    folder.mkdir(parents=True, exist_ok=True)
    command = [str(Path(sys.executable).with_name("dbt")), "--quiet", "build", "--vars", json.dumps(settings)]
    command += ["--select", *(f"+{table}" for table in tables)] if tables else []
    places = dict.fromkeys(("DBT_TARGET_PATH", "DBT_LOG_PATH"), str(folder))
    places["STALLWISE_WAREHOUSE"] = str(folder / "warehouse.duckdb")
    return subprocess.Popen(command, cwd=Path(__file__).parent.parent, env=os.environ | places)


def timed_build(folder: Path, settings: dict[str, Any], tables: list[str]) -> Build:
    started, gigabytes = time.monotonic(), wait_for(start_build(folder, settings, tables))
    wall_seconds = time.monotonic() - started
    nodes = json.loads((folder / "manifest.json").read_text())["nodes"]
    results = json.loads((folder / "run_results.json").read_text())["results"]
    models = [(nodes[run["unique_id"]], run["execution_time"]) for run in results if run["unique_id"][:6] == "model."]
    return Build(
        folder / "warehouse.duckdb",
        {node["name"]: seconds for node, seconds in models},
        sum(seconds for node, seconds in models if node["schema"] != "staging"),
        wall_seconds,
        gigabytes,
    )
