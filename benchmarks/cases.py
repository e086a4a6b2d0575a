"""Builds each real case through dbt, scores it, and runs the best reference method beside it.

    STALLWISE_REAL_DATA=DIR python benchmarks/cases.py [CASE ...]

DIR holds cases/ and yardstick/. The shop references need the package `implicit`.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb
from builds import real_data, timed_build

GLOVE = "data/glove/glove.6B.50d.top50k.txt.gz"


def compare(case: Path, name: str, settings: dict[str, Any], rival: str | None) -> None:
    import peers
    import score

    tables = score.TABLES[score.task_of(case)]
    with tempfile.TemporaryDirectory() as folder:
        settings = json.loads((case / "case.json").read_text())["vars"] | {"data_dir": str(case / "data")} | settings
        build = timed_build(Path(folder), settings, tables)
        with duckdb.connect(build.warehouse) as warehouse:
            figures = score.score(case, *(warehouse.table(f"marts.{table}").df() for table in tables))
    metric, stored = next(iter(figures)), json.loads((case / "peers.json").read_text())
    rival = rival or min(stored, key=lambda peer: score.lead(figures, {peer: stored[peer]}))
    reference = dict(peers.run(case, rival))
    print(
        f"| {name} | {figures} | {reference[rival][metric]} ({rival}) | {score.lead(figures, reference):+.1%} "
        f"| {build.seconds_after_staging:.1f} | {reference[rival]['seconds']:.1f} | "
        f"{score.shortfalls(case, figures, stored)}",
        flush=True,
    )


def main(names: list[str]) -> None:
    sys.path.insert(0, str(real_data() / "yardstick"))
    sys.dont_write_bytecode = True
    cases = real_data() / "cases"
    runs: dict[str, tuple[Path, dict[str, Any], str | None]] = {
        case.name: (case, {}, None) for case in sorted(cases.glob("*/"))
    }
    lstm = {"toxicity_method": "lstm", "word_vectors_path": str(real_data() / GLOVE)}
    runs["lstm"] = cases / "toxicity_jigsaw", lstm, "textbook"
    runs["autoencoder"] = cases / "recommendations_books", {"recommendations_method": "autoencoder"}, "textbook"
    print("| Case | Stallwise | Reference | Lead | Seconds | Reference seconds | Shortfalls")
    for name in names or runs:
        compare(runs[name][0], name, *runs[name][1:])


if __name__ == "__main__":
    main(sys.argv[1:])
