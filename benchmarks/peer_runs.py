"""The libraries of the extra `peers` on a case that Stallwise has just built, as rows of a table.

A peer runs once for each of its settings, in a process of its own. The run that scores best on the hidden answers is
the one shown, with its own seconds alone, which favours the peer.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import duckdb
from builds import Build, apart, wait_for
from scores import Scores, lead, score_tables
from threadpoolctl import threadpool_info

HEADER = (
    "| Case | System | Score on the answers | Our lead | Seconds after staging | Speed-up | Whole command | Speed-up "
    "| Peak GB | Its best setting |\n" + "|---" * 10 + "|"
)


@dataclass(frozen=True)
class Peer:
    name: str
    # In the package `libraries`, whose modules are named with_<library>.
    function: str
    settings: list[dict[str, Any]]

    @property
    def library(self) -> str:
        return self.function.partition(".")[0].removeprefix("with_")


@dataclass(frozen=True)
class Outcome:
    scores: Scores
    seconds_after_staging: float
    wall_seconds: float
    gigabytes: float
    setting: str = ""


_STOPPING = [{"stops_early": True}, {"stops_early": False}]
_INDEXES = {"faiss, exact": "Flat", "faiss, HNSW": "HNSW32"}
PEERS = {
    "price": [Peer("CatBoost", "with_catboost.prices", _STOPPING)],
    "deals": [Peer("CatBoost", "with_catboost.deals", _STOPPING)],
    "recommendations": [
        Peer(
            "implicit, ALS",
            "with_implicit.als",
            [
                {"factors": factors, "regularization": regularization, "alpha": alpha}
                for factors, regularization, alpha in ((16, 10, 2), (64, 30, 4), (256, 100, 10))
            ],
        ),
        Peer("implicit, BM25 neighbors", "with_implicit.neighbors", [{"count": 20}, {"count": 200}]),
        Peer(
            "SANSA",
            "with_sansa.recommendations",
            [{"l2": l2, "weights_per_listing": 300, "is_exact": True} for l2 in (50, 200, 800)]
            # The incomplete factor is of a matrix that is scaled first, so its penalty is smaller.
            + [{"l2": l2, "weights_per_listing": 100, "is_exact": False} for l2 in (2, 10)],
        ),
    ],
    "similar_listings": [
        Peer(
            name,
            "with_faiss.similar_listings",
            [
                {"index": index, "dimensions": dimensions, "has_characters": has_characters}
                for dimensions, has_characters in ((256, False), (768, False), (256, True))
            ],
        )
        for name, index in _INDEXES.items()
    ],
    "shops": [
        Peer(name, "with_faiss.shops", [{"index": index, "dimensions": dimensions} for dimensions in (32, 64, 128)])
        for name, index in _INDEXES.items()
    ],
}
LIBRARIES = sorted({peer.library for peers in PEERS.values() for peer in peers})


def installed_libraries() -> list[str]:
    """None without the whole extra, since the references bring implicit alone."""
    return LIBRARIES if all(map(find_spec, LIBRARIES)) else []


def beside_peers(name: str, case: Path, build: Build, tables: list[str], peers: list[Peer]) -> list[str]:
    """A row for Stallwise, and one for each peer."""
    scores = apart(_scores, case, build.warehouse, tables)
    ours = Outcome(scores, build.seconds_after_staging, build.wall_seconds, build.gigabytes)
    rows = [_row(name, "Stallwise", ours, ours)]
    for peer in peers:
        outcomes = [found for setting in peer.settings if (found := _run(peer.function, setting, case, tables))]
        best = min(outcomes, key=lambda outcome: lead(ours.scores, outcome.scores), default=None)
        rows.append(_row(name, peer.name, best, ours) if best else f"| {name} | {peer.name} | failed {'| ' * 7}|")
    return rows


def _run(function: str, setting: dict[str, Any], case: Path, tables: list[str]) -> Outcome | None:
    """None if it fails, as when it runs out of memory."""
    described = ", ".join(f"{name} {value}" for name, value in setting.items())
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "libraries", function, json.dumps(setting), str(case / "data"), folder]
        environment, started = _blas_environment() | os.environ, time.monotonic()
        process = subprocess.Popen(command, cwd=Path(__file__).parent, env=environment, stdout=sys.stderr)
        try:
            gigabytes = wait_for(process)
        except subprocess.CalledProcessError:
            print(f"{function} failed with {described}, and that setting is left out.", file=sys.stderr)
            return None
        wall_seconds, seconds = time.monotonic() - started, float(Path(folder, "seconds_after_staging").read_text())
        return Outcome(apart(_scores, case, Path(folder), tables), seconds, wall_seconds, gigabytes, described)


def _blas_environment() -> dict[str, str]:
    """The older OpenBLAS of faiss and SuiteSparse may not know the processor, and then takes far slower routines."""
    found = [library for library in threadpool_info() if library["internal_api"] == "openblas"]
    return {"OPENBLAS_CORETYPE": found[0]["architecture"]} if found else {}


def _scores(case: Path, results: Path, tables: list[str]) -> Scores:
    """`results` is a warehouse, or a peer's folder."""
    if results.is_dir():
        return score_tables(case, [duckdb.read_parquet(f"{results}/{table}.parquet").df() for table in tables])
    with duckdb.connect(results) as warehouse:
        return score_tables(case, [warehouse.table(f"marts.{table}").df() for table in tables])


def _row(case: str, system: str, outcome: Outcome, ours: Outcome) -> str:
    def of_peer(text: str) -> str:
        return "" if outcome is ours else text

    cells = [
        ", ".join(f"{metric} {value:.4f}" for metric, value in outcome.scores.items()),
        of_peer(f"{lead(ours.scores, outcome.scores):+.1%}"),
        f"{outcome.seconds_after_staging:.1f}",
        of_peer(f"{outcome.seconds_after_staging / ours.seconds_after_staging:.2f}"),
        f"{outcome.wall_seconds:.1f}",
        of_peer(f"{outcome.wall_seconds / ours.wall_seconds:.2f}"),
        f"{outcome.gigabytes:.2f}",
    ]
    return f"| {' | '.join([case, system, *cells, outcome.setting])} |"
