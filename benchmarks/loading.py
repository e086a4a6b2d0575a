"""Times the load of a synthetic 1 GB CSV through dbt, beside a bare DuckDB read_csv into a warehouse of its own."""

import tempfile
import time
from pathlib import Path

import duckdb
from builds import timed_build

from stallwise.demo.files import Size, write_demo

TRIES = 2


def main(folder: Path) -> None:
    write_demo(folder / "demo", Size())
    source, path = folder / "demo" / "listings.csv", folder / "listings.csv"
    copy_count = 10**9 // source.stat().st_size
    duckdb.execute(f"""
        copy (
            select * exclude (copy_number) replace (listing_id || '-' || copy_number as listing_id)
            from read_csv('{source}', all_varchar = true), range({copy_count}) as copies (copy_number)
        ) to '{path}'
    """)
    columns = dict.fromkeys(duckdb.read_csv(source).columns, "varchar")
    for attempt in range(TRIES):
        started = time.monotonic()
        with duckdb.connect(
            folder / f"bare{attempt}.duckdb", config={"storage_compatibility_version": "v1.4.0"}
        ) as bare:
            bare.execute(f"create table t as from read_csv('{path}', header = true, columns = {columns})")
        bare_seconds = time.monotonic() - started
        build = timed_build(folder / str(attempt), {"listings_path": str(path)}, ["raw_listings"])
        seconds = sum(build.seconds.values())
        print(
            f"bare {bare_seconds:.1f} s, ours {seconds:.1f} s ({seconds / bare_seconds:.2f}x), {build.gigabytes:.2f} GB"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
