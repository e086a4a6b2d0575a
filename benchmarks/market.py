"""Times stallwise.open and its calls, on models fitted to synthetic listings.

    .venv/bin/python benchmarks/market.py FOLDER

Another process builds in FOLDER, unless an earlier run has, so that `open` is timed with all of its imports.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

DRAFTS, SINGLE_CALLS = 20_000, 1000


def build(folder: Path, listings: int) -> None:
    """Listings with a year of dates, and drafts from the same marketplace that the build never sees."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq
    from builds import timed_build
    from generated import listing_columns, recommendations

    random, count = np.random.default_rng(1), listings + DRAFTS
    columns, chances = listing_columns(random, count)
    table = pa.table(columns)
    known = {
        "deal_outcome": (random.random(count) < chances).astype(float),
        "listed_at": np.datetime64("2026-01-01", "s") + random.integers(365 * 86_400, size=count),
    }
    (folder / "data").mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns | known)[:listings], folder / "data/listings.parquet")
    pq.write_table(table[listings:].drop_columns("listing_id"), folder / "drafts.parquet")
    purchases = recommendations(random, users=listings // 2, listings=listings, events=10 * listings)[0]["purchases"]
    pq.write_table(purchases, folder / "data/purchases.parquet")
    baskets = purchases.group_by("user_id", use_threads=False).aggregate([("listing_id", "list")])
    pq.write_table(baskets[:SINGLE_CALLS], folder / "baskets.parquet")
    tables = ["price_suggestions", "deal_probabilities", "recommendations"]
    timed_build(folder, {"data_dir": str(folder / "data")}, tables)


def measure(folder: Path, clock: Callable[[], float]) -> dict[str, float]:
    started = clock()
    import stallwise

    market = stallwise.open(folder)
    figures = {"open, with its imports (s)": clock() - started, "peak memory after open (GB)": _gigabytes()}

    import numpy as np
    import pandas as pd

    def milliseconds(call: Callable[[Any], object], arguments: Iterable[Any]) -> list[float]:
        times = []
        for argument in arguments:
            before = clock()
            call(argument)
            times.append(1000 * (clock() - before))
        return times

    batch = pd.read_parquet(folder / "drafts.parquet")
    drafts = batch[:SINGLE_CALLS].to_dict("records")
    quotes = milliseconds(market.quote, drafts)
    figures |= {"quote, median (ms)": np.median(quotes), "quote, 99th percentile (ms)": np.percentile(quotes, 99)}
    figures["batch (drafts a second)"] = 1000 * len(batch) / milliseconds(market.quote, [batch])[0]
    figures["peak memory after the batch (GB)"] = _gigabytes()
    calls: dict[str, Callable[[Any], object]] = {
        "quote with a price such as $1,200": lambda draft: market.quote(draft | {"price": f"${draft['price']:,.2f}"}),
        "quote with listed_at": lambda draft: market.quote(draft | {"listed_at": "2027-01-01 12:00:00"}),
        "price_curve at 100 prices": lambda draft: market.price_curve(draft, range(1, 101)),
        "explain": market.explain,
        "comparables": market.comparables,
    }
    figures["comparables, first call (s)"] = milliseconds(market.comparables, drafts[:1])[0] / 1000
    figures |= {f"{name}, median (ms)": np.median(milliseconds(call, drafts[:50])) for name, call in calls.items()}
    baskets = [ids[: 1 + at % 5] for at, ids in enumerate(pd.read_parquet(folder / "baskets.parquet").listing_id_list)]
    figures["recommend, first call (s)"] = milliseconds(market.recommend, baskets[:1])[0] / 1000
    figures["recommend, median (ms)"] = np.median(milliseconds(market.recommend, baskets))
    within = partial(market.recommend, category=drafts[0]["category"])
    figures["recommend within a category, median (ms)"] = np.median(milliseconds(within, baskets))
    return figures | {"peak memory after all calls (GB)": _gigabytes()}


def _gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--listings", type=int, default=200_000, help="for a new folder (default: 200,000)")
    parser.add_argument("--cpu", action="store_true", help="count processor time, which a busy machine changes less")
    options = parser.parse_args()
    folder = options.folder.resolve()
    if not (folder / "published.duckdb").exists():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(build, (folder, options.listings))
    for name, value in measure(folder, time.process_time if options.cpu else time.perf_counter).items():
        print(f"| {name} | {value:,.{0 if value >= 100 else 2}f} |")


if __name__ == "__main__":
    main()
