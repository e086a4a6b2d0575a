"""Times reading a clean CSV of 1 GB into `raw_listings`, against bare DuckDB making a table of it.

The file is the Mercari sample of STALLWISE_REAL_DATA, repeated. Each side runs three times, in turn.
"""

import statistics
import tempfile
import time
from pathlib import Path

import duckdb
from builds import apart, real_data, timed_build

from stallwise.runtime.database import literal

COPIES, RUNS = 880, 3


def write_listings(file: Path) -> None:
    duckdb.connect().sql(f"""
        select
            copy || '-' || train_id as listing_id, name as title, item_description as description,
            category_name as category, price, shipping as seller_pays_shipping, brand_name, item_condition_id
        from range({COPIES}) as copies (copy), read_csv({literal(str(real_data() / "data/mercari/train.tsv"))})
    """).write_csv(str(file))


def bare_seconds(file: Path, database: Path) -> float:
    started = time.monotonic()
    with duckdb.connect(database, config={"storage_compatibility_version": "v1.4.0"}) as session:
        session.execute("set enable_progress_bar = false")
        session.execute(f"create table listings as from read_csv({literal(str(file))})")
    return time.monotonic() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as data:
        apart(write_listings, file := Path(data, "listings.csv"))
        ratios = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as folder:
                bare = apart(bare_seconds, file, Path(folder, "bare.duckdb"))
                build = timed_build(Path(folder), {"data_dir": data}, ["raw_listings"])
            ours = build.seconds["input_files"] + build.seconds["raw_listings"]
            ratios.append(ours / bare)
            print(f"{ours:.1f} s and {build.gigabytes:.1f} GB, against {bare:.1f} s", flush=True)
        print(f"{file.stat().st_size / 1e9:.2f} GB takes {statistics.median(ratios):.2f} times as long, at the median")


if __name__ == "__main__":
    main()
