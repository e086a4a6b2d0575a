"""One case through dbt, and the reference methods right after it, as a row of a table."""

import json
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import duckdb
from builds import Build, real_data, timed_build

HEADER = (
    "| Case | Seconds after staging | Whole build | Peak GB | Own held-out score | Score on the answers "
    "| Best reference | Lead | Its seconds | Speed-up | Slowest models |\n" + "|---" * 11 + "|"
)


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, since a build's peak memory would start from this one's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def compare(name: str, case: Path, tables: list[str], settings: dict[str, Any], references: list[str]) -> str:
    """With no references, the answers are not read either."""
    with tempfile.TemporaryDirectory() as folder:
        settings = json.loads((case / "case.json").read_text())["vars"] | {"data_dir": str(case / "data")} | settings
        build = timed_build(Path(folder), settings, tables)
        own = apart(_held_out, build)
        against = apart(_against, case, build, tables, references) if references else [""] * 5
    slowest = sorted(build.seconds.items(), key=lambda model: -model[1])[:4]
    times = f"{build.seconds_after_staging:.1f}", f"{build.wall_seconds:.0f}", f"{build.gigabytes:.1f}"
    profile = ", ".join(f"{model} {seconds:.1f}" for model, seconds in slowest)
    return f"| {' | '.join([name, *times, own, *against, profile])} |"


def _yardstick() -> tuple[Any, Any]:
    sys.path.insert(0, str(real_data() / "yardstick"))
    sys.dont_write_bytecode = True
    import peers
    import score

    return peers, score


def _held_out(build: Build) -> str:
    with duckdb.connect(build.warehouse) as warehouse:
        found = warehouse.sql("select metric, value from marts.model_metrics where is_chosen and is_primary order by 1")
        scores = [f"{metric} {value:.4f}" for metric, value in found.fetchall()]
    log = (build.warehouse.parent / "dbt.log").read_text(encoding="utf-8").splitlines()
    return ", ".join(scores + [line.partition("adapter: ")[2] for line in log if "The approximate search" in line][-1:])


def _against(case: Path, build: Build, tables: list[str], references: list[str]) -> list[str]:
    peers, score = _yardstick()
    with duckdb.connect(build.warehouse) as warehouse:
        figures = score.score(case, *(warehouse.table(f"marts.{table}").df() for table in tables))
    # The references print their own lines, which would break the table.
    sys.stdout = sys.stderr
    found = {name: result for reference in references for name, result in peers.run(case, reference)}
    metric, best = next(iter(figures)), min(found, key=lambda name: score.lead(figures, {name: found[name]}))
    return [
        ", ".join(f"{name} {value}" for name, value in figures.items()),
        f"{found[best][metric]} ({best})",
        ", short on ".join([f"{score.lead(figures, found):+.1%}", *score.shortfalls(case, figures, found)]),
        f"{found[best]['seconds']:.1f}",
        f"{found[best]['seconds'] / build.seconds_after_staging:.2f}",
    ]
