"""The report on large marts: `python benchmarks/report.py [LISTINGS ...]`.

No model is fitted on them. They are copies of one build's rows, each copy with ids, words and numbers of its own, so
that they compress no better than real ones.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from builds import timed_build
from playwright.sync_api import sync_playwright

from stallwise.runtime.database import literal

ID_ENDINGS = ("listing_id", "shop_id", "user_id", "comment_id")
TEXTS = ("title", "shop_name", "sentence", "text")
NOT_COPIED = ("popular_listings", "sample_histories")
QUERIES = ("a", "e o", "handmade", "blue mug", "7f3", "no such thing")
TYPE_AND_PAINT = """async (query) => {
    const [field, started] = [document.querySelector("#finder input"), performance.now()];
    field.value = query;
    field.dispatchEvent(new Event("input"));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - started;
}"""


def multiply(published: Path, multiplied: Path, listing_count: int) -> None:
    with duckdb.connect(multiplied) as session:
        session.execute(f"attach {literal(str(published))} as built (read_only); create schema marts")
        [(built_count,)] = session.sql("select count(*) from built.marts.listing_overview").fetchall()
        copies = -(-listing_count // built_count)
        for (table,) in session.sql("show tables from built.marts").fetchall():
            rows = session.table(f"built.marts.{table}")
            keys = [name for name in rows.columns if name.endswith(ID_ENDINGS)]
            query = f"from built.marts.{table}"
            if keys and table not in NOT_COPIED:
                kinds = zip(rows.columns, map(str, rows.types), strict=True)
                varied = ", ".join(f'{_varied(name, kind, keys[0])} as "{name}"' for name, kind in kinds)
                query = f"select {varied} from (select old, copy {query} as old, range({copies}) as copies (copy))"
            session.execute(f"create table marts.{table} as {query}")


def _varied(name: str, kind: str, key: str) -> str:
    value, seed = f'old."{name}"', f"hash(old.{key}, copy)"
    if name.endswith(ID_ENDINGS):
        return f"md5({value} || copy)[:12]"
    if name in TEXTS:
        return f"{value} || ' ' || md5({value} || copy)[:8]"
    return f"{value} * (1 - {seed} % 1000 / 1e4)" if kind == "DOUBLE" and not name.startswith("scale_") else value


def measure(published: Path) -> None:
    page_file, started = published.with_suffix(".html"), time.monotonic()
    command = [Path(sys.executable).with_name("stallwise"), "report", "--published", published, "--output", page_file]
    subprocess.run(list(map(str, command)), check=True)
    print(f"Written in {time.monotonic() - started:.1f} s, {page_file.stat().st_size / 1e6:.2f} MB")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.monotonic()
        page.goto(page_file.as_uri())
        page.wait_for_selector("main[aria-busy=false]")
        opening = time.monotonic() - started
        searches = [page.evaluate(TYPE_AND_PAINT, query) for query in QUERIES * 3]
    print(f"Ready in {opening:.1f} s; a search takes {statistics.median(searches):.0f} ms, at most {max(searches):.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[20_000, 1_500_000], metavar="LISTINGS")
    parser.add_argument("--published", type=Path, help="the build to copy (default: a new one of the demo)")
    parser.add_argument("--folder", type=Path, help="keeps the copies there, and uses those that it has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        built = options.published or timed_build(Path(scratch), {}, []).warehouse.with_name("published.duckdb")
        for size in options.sizes:
            print(f"## {size:,} listings", flush=True)
            copied = (options.folder or Path(scratch)) / f"listings_{size}.duckdb"
            if not copied.exists():
                multiply(built, copied, size)
            measure(copied)
