"""Times a first build, a night with 1% new rows, and an unchanged build of the demo, which is dbt's own share."""

import argparse
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from builds import Build, apart, timed_build

from stallwise.demo.files import Size, write_demo

NEW_SHARE, SLOWEST = 0.01, 12


def write_days(folder: Path, scale: float) -> None:
    """Each input as a folder of parts, and beside them the part that the night adds: its last rows."""
    counts = {"listings": 200_000, "shops": 5000, "users": 150_000, "purchases": 3_000_000}
    counts |= {"ratings": 300_000, "comments": 30_000}
    write_demo(folder / "whole", Size(**{name: round(count * scale) for name, count in counts.items()}), 0, "parquet")
    for file in (folder / "whole").glob("*.parquet"):
        rows = pq.read_table(file)
        old_count = round(len(rows) * (1 - NEW_SHARE))
        (folder / "data" / file.stem).mkdir(parents=True)
        pq.write_table(rows[:old_count], folder / "data" / file.stem / "first.parquet")
        pq.write_table(rows[old_count:], folder / f"{file.stem}.parquet")


def show(name: str, build: Build) -> None:
    slowest = sorted(build.seconds.items(), key=lambda model: -model[1])[:SLOWEST]
    print(f"{name}: {build.wall_seconds:.1f} s, {build.gigabytes:.1f} GB;", end=" ")
    print(", ".join(f"{model} {seconds:.1f}" for model, seconds in slowest), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of 200,000 listings and 3M purchases")
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        apart(write_days, folder, scale)
        settings = {"data_dir": str(folder / "data")}
        show("first build", first := timed_build(folder, settings, []))
        for part in folder.glob("*.parquet"):
            part.rename(folder / "data" / part.stem / "night.parquet")
        show("night", night := timed_build(folder, settings, []))
        show("demo", timed_build(folder / "demo", {}, []))
        show("demo, unchanged", floor := timed_build(folder / "demo", {}, []))
    share = (night.wall_seconds - floor.wall_seconds) / first.wall_seconds
    print(f"The night, less the unchanged demo, takes {share:.0%} of the first build")


if __name__ == "__main__":
    main()
