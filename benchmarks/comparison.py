"""One case through dbt, and the reference methods and the peers right after it, as rows of two tables."""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
from builds import Build, apart, real_data, timed_build
from peer_runs import Peer, beside_peers

HEADER = (
    "| Case | Seconds after staging | Whole build | Peak GB | Own held-out score | Score on the answers "
    "| Best reference | Lead | Its seconds | Speed-up | Slowest models |\n" + "|---" * 11 + "|"
)


@dataclass(frozen=True)
class Rows:
    of_references: str
    of_peers: list[str]


def compare(
    name: str, case: Path, tables: list[str], settings: dict[str, Any], references: list[str], peers: list[Peer]
) -> Rows:
    """With no references and no peers, the answers are not read either."""
    with tempfile.TemporaryDirectory() as folder:
        settings = json.loads((case / "case.json").read_text())["vars"] | {"data_dir": str(case / "data")} | settings
        build = timed_build(Path(folder), settings, tables)
        own = apart(_held_out, build)
        against = apart(_against, case, build, tables, references) if references else [""] * 5
        of_peers = beside_peers(name, case, build, tables, peers) if peers else []
    slowest = sorted(build.seconds.items(), key=lambda model: -model[1])[:4]
    times = f"{build.seconds_after_staging:.1f}", f"{build.wall_seconds:.0f}", f"{build.gigabytes:.1f}"
    profile = ", ".join(f"{model} {seconds:.1f}" for model, seconds in slowest)
    return Rows(f"| {' | '.join([name, *times, own, *against, profile])} |", of_peers)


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
